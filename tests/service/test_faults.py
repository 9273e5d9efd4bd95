"""Faults that must change no reply, the cap, and a long load. ./dev bench soak sets FULL_SIZE, for long runs."""

import contextlib
import fcntl
import itertools
import os
import random
import resource
import signal
import socket
import struct
import subprocess
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgpack
from harness import PATIENCE, Client, Map, ServiceTest, by_digest, proc_field, process_state, variant, wait_until

FULL_SIZE = bool(os.environ.get("FULL_SIZE"))
WRITE_LOCK_BYTE = 120  # of the -shm file
WINDOW = 100  # requests whose replies the daemon holds for a client that is still sending


def size(quick: int, full: int) -> int:
    return full if FULL_SIZE else quick


def report(line: str) -> None:
    if FULL_SIZE:
        print(f"\n  {line}", flush=True)


class FaultTest(ServiceTest):
    """Remembers each variant's binary, and fails if one ever differs."""

    def setUp(self) -> None:
        super().setUp()
        self.random = random.Random(self.id())
        self.binaries: dict[int, bytes] = {}

    def check(self, client: Client, numbers: Iterable[int], **fields: object) -> list[str]:
        """Returns the sources."""
        sources, wanted = [], list(numbers)
        for first in range(0, len(wanted), WINDOW):
            window = wanted[first:first + WINDOW]
            client.send(*([0, number, "compile", [variant(number, **fields)]] for number in window))
            for _ in window:
                _, number, error, result = client.receive()
                self.assertIsNone(error)
                self.assertEqual(self.binaries.setdefault(number, result["binary"]), result["binary"])
                sources.append(result["source"])
        return sources

    def commit(self, client: Client) -> Map:
        return dict(client.call("cache", {"action": "stats"}))


class Kills(FaultTest):
    def test_killing_idle_workers_costs_no_request(self) -> None:
        client = self.start()
        for number in range(size(6, 200)):
            for priority in "normal", "background":
                self.check(client, [number % 3], cache=False, priority=priority)
            for pid in client.call("stats")["worker_pids"]:
                os.kill(pid, signal.SIGKILL)
        self.assertFalse((self.cache / "crashes").exists())
        report(f"{client.call('stats')['workers_replaced']} workers killed, no request failed")

    def freeze_in_mid_write(self, client: Client, numbers: Iterator[int]) -> None:
        """Sends compiles until the daemon can be stopped while it holds SQLite's write lock."""
        pid = client.call("stats")["pid"]
        with (self.cache / "cache-v1.sqlite-shm").open("r+b") as index:
            def is_writing() -> bool:
                lock = fcntl.fcntl(index, fcntl.F_GETLK, struct.pack("hhqqi", fcntl.F_WRLCK, 0, WRITE_LOCK_BYTE, 1, 0))
                return bool(struct.unpack_from("h", lock)[0] != fcntl.F_UNLCK)

            for _ in range(PATIENCE * 20):
                self.check(client, itertools.islice(numbers, 20))
                deadline = time.monotonic() + 0.02
                while time.monotonic() < deadline and not is_writing():
                    pass
                os.kill(pid, signal.SIGSTOP)
                wait_until(lambda: all(process_state(int(thread)) == "T" for thread in os.listdir(f"/proc/{pid}/task")))
                if is_writing():
                    return
                os.kill(pid, signal.SIGCONT)
        self.fail("the daemon was never caught writing")

    def test_killing_the_daemon_in_mid_write_loses_nothing_that_was_committed(self) -> None:
        rounds, numbers, committed = size(4, 100), itertools.count(), list[int]()
        for _ in range(rounds + 1):
            client = self.start()
            self.assertEqual(set(self.check(client, committed)) - {"disk"}, set())
            self.check(client, sorted(self.binaries.keys() - committed))  # whatever the kill left of them
            committed = list(self.binaries)
            verified = client.call("cache", {"action": "verify"})
            self.assertEqual([verified["damaged_entries"], verified["replaced_database"]], [0, 0])
            self.assertEqual(client.call("stats")["cache_problems"], 0)
            self.freeze_in_mid_write(client, numbers)
            self.stop(signal.SIGKILL)
        report(f"{rounds} restarts after a kill with the write lock held; all {len(committed)} committed entries kept")

    def test_clients_that_vanish_or_never_read_change_nothing_for_others(self) -> None:
        client = self.start("--client-timeout", "100ms")
        self.check(client, range(20), cache=False)
        for turn in range(size(40, 2000)):
            numbers = range(turn * 5, turn * 5 + 20)
            fields = {"priority": self.random.choice(["urgent", "normal", "background"])}
            data = b"".join(msgpack.packb([0, i, "compile", [variant(i, **fields)]]) for i in numbers)
            other = Client(self.socket)
            with other.socket, contextlib.suppress(BlockingIOError):
                other.socket.setblocking(False)
                other.socket.send((data * self.random.choice([1, 20]))[:self.random.randrange(20 * len(data))])
                if turn % 2:
                    other.socket.shutdown(self.random.choice([socket.SHUT_RD, socket.SHUT_RDWR]))
                self.check(client, numbers[:10])
            self.check(client, numbers[:2], cache=False)
        wait_until(lambda: [client.call("stats")[key] for key in ("connections", "jobs")] == [1, 0])


class Damage(FaultTest):
    def damage(self) -> str:
        file = self.random.choice(sorted(self.cache.iterdir()))
        kind = self.random.choice(["flip", "cut", "zero", "zero all"])
        with contextlib.suppress(FileNotFoundError), file.open("r+b") as stream:
            length = os.fstat(stream.fileno()).st_size
            at = self.random.choice([0, self.random.randrange(length + 1)])
            if kind == "cut":
                stream.truncate(at)
            elif kind == "flip":
                for _ in range(self.random.choice([1, 50])):
                    at = self.random.randrange(self.random.choice([100, length + 1]))
                    byte = os.pread(stream.fileno(), 1, at) or b"\0"
                    os.pwrite(stream.fileno(), bytes([byte[0] ^ 1 << self.random.randrange(8)]), at)
            else:
                os.pwrite(stream.fileno(), bytes(length - at if kind == "zero all" else 4096), at)
        return f"{kind} {file.name}"

    def test_damage_to_any_file_at_any_time_costs_only_compiles_and_heals(self) -> None:
        flags, rounds, compiled = ("--memory-cache-size", "0"), size(12, 600), 0
        client = self.start(*flags)
        for turn in range(rounds):
            numbers = range(turn, turn + 20)
            self.check(client, numbers[:-1])
            self.commit(client)
            if turn % 3:
                self.stop(signal.SIGKILL if turn % 3 == 1 else signal.SIGTERM)
            with self.subTest(turn=turn, damage=self.damage()):
                client = self.start(*flags) if turn % 3 else client
                compiled += self.check(client, numbers).count("compiled") - 1
                wait_until(lambda: self.commit(client) and set(self.check(client, numbers)) == {"disk"})
        self.assertGreater(compiled, 0)
        report(f"{rounds} damages, a third of them under a running daemon; {compiled} entries compiled again")

    def test_a_mapped_file_that_is_cut_does_not_kill_the_daemon(self) -> None:
        client = self.start("--memory-cache-size", "0")
        self.check(client, range(5))
        self.commit(client)
        os.truncate(self.cache / "cache-v1.sqlite-shm", 0)
        wait_until(lambda: self.commit(client) and set(self.check(client, range(5))) == {"disk"})


class Disks(FaultTest):
    def start_mounted(self, script: str) -> Client:
        """The daemon alone sees what the script mounts. It gets the cache's folder as $0."""
        wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-ec", f'{script}; exec "$@"', str(self.cache)]
        self.stop()
        if subprocess.run([*wrapper, "true"], capture_output=True, check=False).returncode != 0:
            self.skipTest("this system has no private mounts")
        return self.start(wrapper=wrapper)

    def check_that_memory_serves(self, client: Client, numbers: range) -> None:
        self.assertEqual(set(self.check(client, numbers, priority="background")), {"compiled"})
        self.assertEqual([self.commit(client)["writable"], client.call("stats")["cache_writable"]], [0, 0])
        self.assertEqual(set(self.check(client, numbers)), {"memory"})
        self.assertIn("serving new results from memory", self.log.read_text())
        self.assertIn("memory only", self.shaderctl("--server", f"unix:{self.socket}", "cache", "stats")[1])

    def test_a_full_disk_keeps_what_it_has_and_is_used_again_when_it_has_room(self) -> None:
        self.check(self.start(), range(10))
        client = self.start_mounted('cd "$0"; mount -t tmpfs -o size=1m none "$0"; cp ./* "$0"; cd /;'
                                    'cat /dev/zero >"$0/filler" 2>/dev/null || true')
        filler = Path(f"/proc/{client.call('stats')['pid']}/root{self.cache}/filler")
        self.assertEqual(set(self.check(client, range(10))), {"disk"})
        self.check_that_memory_serves(client, range(10, 30))

        filler.unlink()
        self.check(client, range(30, 40), priority="background")
        self.assertEqual([self.commit(client)[key] for key in ("writable", "entries")], [1, 20])
        self.assertRaises(OSError, filler.write_bytes, bytes(1 << 20))
        self.check_that_memory_serves(client, range(40, 60))
        self.assertEqual(set(self.check(client, range(30, 40))), {"disk"})

    def test_a_read_only_disk_still_gives_what_it_has(self) -> None:
        self.cache = self.folder / "odd ?#% name"
        self.check(self.start(), range(10))
        client = self.start_mounted('mount --bind "$0" "$0"; mount -o remount,bind,ro "$0"')
        self.assertEqual(set(self.check(client, range(10))), {"disk"})
        self.check_that_memory_serves(client, range(10, 30))
        self.assert_error(client.exchange("cache", {"action": "clear"})[0], "internal", "Read-only")

    def du(self) -> int:
        output = subprocess.run(["du", "-sB1", self.cache], capture_output=True, check=False).stdout
        return int(output.split()[0])

    def test_after_ten_times_the_cap_the_folder_is_within_it_and_stats_agree_with_du(self) -> None:
        cap = size(256 << 10, 16 << 20)
        (self.cache / "stray").mkdir(parents=True)
        (self.cache / "stray" / "file").write_bytes(self.random.randbytes(cap // 4))
        client = self.start("--cache-size", str(cap))
        written = count = peak = 0
        while written < 10 * cap:
            self.check(client, range(count, count + WINDOW))
            written += sum(len(self.binaries.pop(number)) for number in range(count, count + WINDOW))
            count += WINDOW
            peak = max(peak, self.du())
        stats = self.commit(client)
        self.assertEqual(stats["bytes"], self.du())
        self.assertLessEqual(stats["bytes"], cap)
        self.assertEqual((self.cache / "stray" / "file").stat().st_size, cap // 4)
        report(f"{count} entries of {written} bytes under a cap of {cap}: cache stats and du give {stats['bytes']},"
               f" and du at most {peak / cap:.2f} of the cap on the way")

    def test_two_daemons_share_a_folder_while_one_clears_it(self) -> None:
        first = self.start("--memory-cache-size", "0")
        other = FaultTest()
        other.setUp()
        self.addCleanup(other.doCleanups)
        other.cache, other.binaries = self.cache, self.binaries
        second = other.start("--memory-cache-size", "0")

        for number in range(0, size(200, 20000), 50):
            second.send(*([0, i, "compile", [variant(i)]] for i in range(number + 25, number + 75)))
            self.check(first, range(number, number + 50))
            if number % 100:
                first.call("cache", {"action": "clear"})
            for _, i, _, result in (second.receive() for _ in range(50)):
                self.assertEqual(self.binaries.setdefault(i, result["binary"]), result["binary"])
        self.check(second, [1 << 20])
        self.commit(second)
        self.assertEqual(self.check(first, [1 << 20]), ["disk"])
        self.assertEqual(first.call("cache", {"action": "verify"})["replaced_database"], 0)
        other.stop()


class Load(FaultTest):
    def mixed_call(self, fresh: int, key: bytes) -> tuple[str, Map, set[str | None]]:
        """A method, its parameters, and the error codes that may answer."""
        priority = self.random.choice(["urgent", "normal", "normal", "background"])
        hot = self.random.randrange(50)
        calls: list[tuple[int, str, Map, set[str | None]]] = [
            (35, "get", {"key": key}, {None}),
            (20, "compile", self.hot[hot], {None}),
            (20, "compile", self.hot_by_digest[hot], {None}),
            (5, "compile", {**self.hot[0], "stages": [self.stage_of(fresh)], "priority": priority}, {None}),
            (2, "compile", {**self.hot[hot], "cache": False, "deadline_ms": hot}, {None, "deadline"}),
            (3, "compile", {**self.hot[0], "stages": [{"digest": self.random.randbytes(32)}]}, {"missing_module"}),
            (2, "compile", {**self.hot[0], "stages": [{"spirv": self.random.randbytes(2000)}]}, {"invalid_spirv"}),
            (3, "get", {"key": self.random.randbytes(32)}, {"not_found"}),
            (2, "compile", {"colour": 1}, {"invalid_request"}),
            (3, "cancel", {"id": hot % 10}, {None}),
            (3, "promote", {"id": hot % 10}, {None}),
            (2, "stats", {}, {None}),
        ]
        return self.random.choices(calls, [call[0] for call in calls])[0][1:]

    def stage_of(self, number: int) -> Map:
        return {**self.hot[0]["stages"][0], "spec": [{"id": 0, "data": (1000 + number).to_bytes(4, "little")}]}

    def test_many_connections_and_mixed_requests_end_with_flat_memory_and_descriptors(self) -> None:
        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
        control = self.start("--memory-cache-size", "4M", "--module-cache-size", "2M", "--cache-size", "8M")
        self.hot = [variant(number) for number in range(50)]
        self.hot_by_digest = [by_digest(params) for params in self.hot]
        self.check(control, range(50))
        key, pid = control.compile(self.hot[0])["key"], control.call("stats")["pid"]
        connections, rounds, sent = size(50, 1000), size(6, 100), 0
        memory, descriptors = [], []

        for _ in range(rounds):
            clients = [Client(self.socket) for _ in range(connections)]
            calls = [[self.mixed_call(sent := sent + 1, key) for _ in range(10)] for _ in clients]
            for client, own in zip(clients, calls):
                client.send(*([0, i, method, [params]] for i, (method, params, _) in enumerate(own)))
            for client, own in zip(clients, calls):
                replies = [client.receive() for _ in own]
                self.assertEqual(sorted(reply[1] for reply in replies), list(range(len(own))))
                for _, i, error, result in replies:
                    self.assertIn(error and error["code"], own[i][2] | {"cancelled"}, error)
                    if result and own[i][0] == "get":
                        self.assertEqual(result["binary"], self.binaries[0])
                client.socket.close()
            wait_until(lambda: control.call("stats")["connections"] == 1)
            self.commit(control)
            memory.append(proc_field(pid, "status", "RssAnon"))
            descriptors.append(len(os.listdir(f"/proc/{pid}/fd")) - control.call("stats")["workers"])

        report(f"{sent} requests on {connections} connections at a time; at each tenth, anonymous KiB"
               f" {memory[9::10]} and descriptors {descriptors[9::10]}")
        self.assertLessEqual(descriptors[-1], max(descriptors[:rounds // 2]))
        if FULL_SIZE:
            self.assertLessEqual(max(memory[rounds // 2:]), 1.1 * max(memory[:rounds // 2]))
