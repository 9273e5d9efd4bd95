"""Confined workers, crashes and their files. test_sandbox.c tries the sandbox from within."""

import os
import re
import resource
import signal
import subprocess
from pathlib import Path

from harness import Map, ServiceTest, by_digest, proc_field, request, variant, wait_until


def crash_file(error: Map) -> Path:
    return Path(re.findall(r"shaderctl replay (.*\.crash)", error["message"])[0])


class Isolation(ServiceTest):
    def test_every_worker_is_confined_and_the_backgrounds_gives_way_on_the_disk_too(self) -> None:
        client = self.start("--workers", "1")
        client.compile(variant(0))
        client.compile(variant(1, priority="background"))
        foreground, background = client.call("stats")["worker_pids"]
        for pid in foreground, background:
            self.assertEqual([proc_field(pid, "status", name) for name in ("Seccomp", "NoNewPrivs")], [2, 1])
            self.assertEqual(sorted(os.listdir(f"/proc/{pid}/fd")), ["0", "1", "2"])
            self.assertNotEqual(resource.prlimit(pid, resource.RLIMIT_AS)[1], resource.RLIM_INFINITY)
        self.assertEqual(subprocess.check_output(["ionice", "-p", str(background)]), b"idle\n")

    def test_a_crash_fails_one_request_and_leaves_a_file_that_replays(self) -> None:
        client = self.start("--workers", "1", "--max-compile-time", "1h")
        client.compile(request())
        (worker,) = client.call("stats")["worker_pids"]
        read_before = proc_field(worker, "io", "rchar")
        client.send([0, 1, "compile", [request("slow")]], [0, 2, "compile", [variant(0)]])
        wait_until(lambda: proc_field(worker, "io", "rchar") > read_before)
        os.kill(worker, signal.SIGABRT)

        replies = {reply[1]: reply for reply in (client.receive(), client.receive())}
        self.assert_error(replies[1][2], "crashed", "signal 6")
        self.assertIsNone(replies[2][2])
        file = crash_file(replies[1][2])
        self.assertIn(str(file), self.log.read_text())

        client.send([0, 3, "compile", [request("slow")]])
        _, errors = self.shaderctl("replay", file, "-o", self.folder / "out.zst")
        self.assertRegex(errors, "(?s)signal 6.*this time it compiled")
        self.assertEqual((self.folder / "out.zst").read_bytes(), client.receive()[3]["binary"])

    def test_a_request_that_always_overruns_is_barred_and_its_file_overruns_again(self) -> None:
        client = self.start("--workers", "1", "--max-compile-time", "5ms")
        error = client.exchange("compile", request("slow"))[0]
        for _ in range(5):
            self.assert_refused(client, by_digest(request("slow")), "limit", "max-compile-time")
        self.assert_refused(client, request("slow"), "limit", "not tried")
        self.assertEqual(client.call("stats")["workers_replaced"], 3)

        self.assertEqual(list((self.cache / "crashes").iterdir()), [crash_file(error)])
        self.stop()
        self.assertIn("this time: limit: the compile took more than 5 ms",
                      self.shaderctl("replay", crash_file(error), status=1)[1])

    def test_crash_files_stay_within_their_share_of_the_cap(self) -> None:
        client = self.start("--max-compile-time", "1ms", "--cache-size", "128K")
        for target in client.call("hello")["targets"]:
            newest = crash_file(client.exchange("compile", request("slow", target=target))[0])
        self.assertLessEqual(sum(file.stat().st_size for file in newest.parent.iterdir()), 16 << 10)

        whole = newest.read_bytes()
        for damaged in b"", whole[:40], whole[:-1], request()["stages"][0]["spirv"], b"\xdd\xff\xff\xff\xff":
            newest.write_bytes(damaged)
            self.assertIn("not a crash file", self.shaderctl("replay", newest, status=1)[1])
        newest.write_bytes(whole.replace(b"version\x01", b"version\x02"))
        self.assertIn("version 2", self.shaderctl("replay", newest, status=1)[1])

    def test_a_background_worker_that_is_stuck_is_ended_too(self) -> None:
        client = self.start("--workers", "1", "--max-compile-time", "300ms")
        client.compile(variant(0, priority="background"))
        client.pause_workers(slice(1, None))
        self.assert_refused(client, variant(1, priority="background"), "limit", "max-compile-time")
