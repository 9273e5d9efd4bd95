"""Starting and stopping, and workers that die."""

import os
import signal
import stat
import subprocess

from harness import BUILD, ServiceTest, process_state, request, resume, variant, wait_until


class Workers(ServiceTest):
    def test_killed_workers_are_replaced_and_cost_no_request(self) -> None:
        client = self.start()
        killed = client.pause_workers()
        client.send([0, 1, "compile", [request(cache=False)]])
        self.assertEqual(client.call("stats")["jobs"], 1)
        for pid in killed:
            os.kill(pid, signal.SIGKILL)
        self.assertEqual(client.receive()[3]["source"], "compiled")
        wait_until(lambda: len(set(client.call("stats")["worker_pids"]) - set(killed)) == 2)

    def test_the_time_limit_kills_the_worker_and_fails_its_request(self) -> None:
        client = self.start("--workers", "1", "--max-compile-time", "100ms")
        (paused,) = client.pause_workers()
        self.assert_refused(client, request(), "limit", "max-compile-time")
        self.assertEqual(process_state(paused), "Z")
        wait_until(lambda: client.exchange("compile", request())[1])

    def test_no_worker_outlives_a_killed_daemon(self) -> None:
        client = self.start("--workers", "1")
        client.compile(request())
        (paused,) = client.pause_workers()
        self.stop(signal.SIGKILL)
        wait_until(lambda: process_state(paused) == "Z")


class Starting(ServiceTest):
    def test_a_stale_socket_is_taken_over(self) -> None:
        self.start()
        self.stop(signal.SIGKILL)
        self.assertTrue(self.socket.is_socket())
        self.assertEqual(self.start().call("hello")["protocol"], 1)
        self.assertEqual(stat.S_IMODE(self.socket.stat().st_mode), 0o600)

    def test_a_live_socket_is_left_alone(self) -> None:
        pid = self.start().call("stats")["pid"]
        self.assertIn("another daemon", self.run_daemon(status=1))
        self.assertEqual(self.connect().call("stats")["pid"], pid)

    def test_a_file_is_not_taken_for_a_stale_socket(self) -> None:
        (self.folder / "file").write_text("mine")
        self.assertIn("not a socket", self.run_daemon("--listen", f"unix:{self.folder}/file", status=1))
        self.assertEqual([(file.name, file.read_text()) for file in self.folder.iterdir()], [("file", "mine")])

    def test_wrong_usage_is_named(self) -> None:
        for *flags, text in [("--workers", "0", "--workers"), ("--cache-size", "lots", "lots"), ("--frob", "--frob"),
                             ("--listen", "socket", "unix:PATH"), ("--listen", "unix:" + "x" * 200, "107"),
                             ("stray", "stray"), ("--cache-dir", "needs a value")]:
            with self.subTest(text):
                self.assertIn(text, self.run_daemon(*flags, status=2))

    def test_both_programs_install_and_agree_on_the_identity(self) -> None:
        subprocess.run(["cmake", "--install", BUILD, "--prefix", self.folder], check=True, capture_output=True)
        identity = self.start().call("hello")["compiler"]
        for program in "shaderd", "shaderctl":
            self.assertIn(identity, subprocess.check_output([self.folder / "bin" / program, "--version"], text=True))


class Stopping(ServiceTest):
    def test_compiles_in_flight_finish_and_new_ones_are_refused(self) -> None:
        client = self.start()
        workers = client.pause_workers()
        client.send([0, 1, "compile", [request()]])
        client.call("stop")
        self.assert_refused(client, variant(0), "busy", "stopping")
        resume(workers)
        self.assertEqual(client.receive()[3]["source"], "compiled")

        self.assertIsNone(client.receive())
        self.assertEqual([process_state(pid) for pid in workers], ["Z", "Z"])
        self.assertFalse(self.socket.exists())
        self.stop(None)
        self.assertEqual(self.start().compile(request())["source"], "disk")

    def test_a_stuck_compile_and_a_deaf_client_do_not_keep_the_daemon(self) -> None:
        client, deaf = self.start("--max-compile-time", "1h"), self.connect()
        key = client.compile(request())["key"]
        deaf.send(*([0, i, "get", [{"key": key}]] for i in range(1500)))
        client.pause_workers()
        client.send(*([0, i, "compile", [variant(i)]] for i in range(3)))
        self.assertEqual(client.call("stats")["jobs"], 3)
        self.stop()
        self.assertEqual([reply[2]["code"] for reply in client.receive_all()], ["busy"] * 3)

    def test_an_idle_daemon_exits(self) -> None:
        self.run_daemon("--idle-timeout", "50ms", status=0)
        self.assertFalse(self.socket.exists())
