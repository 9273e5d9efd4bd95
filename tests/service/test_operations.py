"""The config file, logs, metrics and systemd."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import BUILD, PATIENCE, ServiceTest, request, variant, wait_until
from prometheus_client.parser import text_string_to_metric_families

parse: Callable[[str], Any] = text_string_to_metric_families


def samples(text: str) -> dict[tuple[str, ...], float]:
    """By name and label values, as Prometheus's own client library reads them."""
    return {(sample.name, *sample.labels.values()): sample.value for family in parse(text) for sample in family.samples}


class Configuration(ServiceTest):
    def test_the_users_file_is_read_and_flags_beat_it(self) -> None:
        file = self.folder / "shaderd" / "shaderd.conf"
        file.parent.mkdir()
        file.write_bytes(b"\xef\xbb\xbfCache-Size = 2 GiB\r\nworkers = 7\r\nmax_in_flight = 9\r\n")
        client = self.start("--max-in-flight", "5", wrapper=["env", f"XDG_CONFIG_HOME={self.folder}"])
        limits = client.call("hello")["limits"]
        self.assertEqual([limits["disk_cache_bytes"], limits["in_flight"], client.call("stats")["workers"]],
                         [2 << 30, 5, 2])

    def test_a_file_that_cannot_be_used_stops_the_start(self) -> None:
        file = self.folder / "config"
        self.assertIn("No such file", self.run_daemon("--config", str(file), status=2))
        self.assertIn("Is a directory", self.run_daemon("--config", str(self.folder), status=2))
        file.write_text("workers = 1\n", encoding="utf-16")
        self.assertIn("save it as UTF-8", self.run_daemon("--config", str(file), status=2))


class Visibility(ServiceTest):
    def scrape(self, method: str = "GET", path: str = "/metrics") -> tuple[int, str]:
        connection = http.client.HTTPConnection("127.0.0.1", self.port("metrics on tcp"), timeout=PATIENCE)
        self.addCleanup(connection.close)
        connection.request(method, path)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()

    def test_metrics_count_what_happened(self) -> None:
        client = self.start("--metrics", "tcp:127.0.0.1:0")
        cpu_us = client.compile(request(priority="urgent"))["compile_us"]
        for _ in range(3):
            client.compile(request())
        self.assert_refused(client, request(target='a"}\n'), "invalid_request")

        for text in self.scrape()[1], self.shaderctl("--server", f"unix:{self.socket}", "stats", "--prometheus")[0]:
            got = samples(text)
            self.assertEqual([got["shaderd_compiles_total",], got["shaderd_hits_total",],
                              got["shaderd_errors_total", "invalid_request"], got["shaderd_workers",]], [1, 3, 1, 2])
            self.assertAlmostEqual(got["shaderd_compile_cpu_seconds_sum",], cpu_us / 1e6)
            for labels, count in (("urgent", "compiled"), 1), (("normal", "memory"), 3), (("normal", "disk"), 0):
                buckets = [v for k, v in got.items() if k[:3] == ("shaderd_request_seconds_bucket", *labels)]
                self.assertEqual(buckets, sorted(buckets))
                self.assertEqual([buckets[-1], got["shaderd_request_seconds_count", *labels]], [count, count])
            for name, value in got.items():
                if name[0] == "shaderd_compile_cpu_seconds_bucket":
                    self.assertEqual(value, cpu_us / 1e6 <= float(name[1]), name)

    def test_the_metrics_port_serves_nothing_else_and_holds_nobody(self) -> None:
        self.start("--metrics", "tcp:127.0.0.1:0")
        address = ("127.0.0.1", self.port("metrics on tcp"))
        silent = [self.connect(address) for _ in range(40)]
        self.assertEqual([self.scrape(path="/")[0], self.scrape("POST")[0], self.scrape(path="/metrics?a=b")[0]],
                         [404, 501, 200])
        self.assertIsNone(silent[0].receive())

        self.start("--metrics", "tcp:127.0.0.1:0", "--client-timeout", "50ms")
        caller = self.connect(("127.0.0.1", self.port("metrics on tcp")))
        caller.send([0, 1, "stats", []])
        self.assertIsNone(caller.receive())

    def test_the_level_chooses_the_lines_and_a_clients_text_stays_on_one(self) -> None:
        client = self.start("--log-level", "debug")
        self.assert_refused(client, request(target="a\nshaderd: error: forged"), "invalid_request")
        self.assertRegex(self.log.read_text(), r"(?m)^shaderd: debug: refused .*a\\x0ashaderd: error: forged")
        self.stop()

        self.cache = self.log
        self.assertRegex(self.run_daemon("--log-level", "warning", "--idle-timeout", "1ms", status=0),
                         r"\Ashaderd: warning: cannot write .*\n\Z")
        self.assertEqual(self.run_daemon("--log-level", "error", "--idle-timeout", "1ms", status=0), "")

    def test_watch_prints_until_it_is_interrupted(self) -> None:
        client = self.start()
        command = [str(BUILD / "shaderctl"), "--server", f"unix:{self.socket}", "stats", "--watch", "--interval=10ms"]
        with subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE, text=True) as watcher:
            assert watcher.stdout
            self.assertEqual(json.loads(watcher.stdout.readline())["compiles"], 0)
            client.compile(variant(0))
            self.assertTrue(any(json.loads(line)["compiles"] == 1 for line in watcher.stdout))
            watcher.send_signal(signal.SIGTERM)
            self.assertEqual(watcher.wait(PATIENCE), 0)
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as watcher:
            assert watcher.stdout
            self.assertIn("compiles/s        0.0\n", watcher.stdout)
            self.stop()
            self.assertEqual(watcher.wait(PATIENCE), 1)


class Systemd(ServiceTest):
    def activate(self, *options: str) -> None:
        with self.log.open("wb") as log:
            status = os.fstat(log.fileno())
            self.daemon = subprocess.Popen(
                ["systemd-socket-activate", "-l", self.socket, "-E", f"JOURNAL_STREAM={status.st_dev}:{status.st_ino}",
                 "-E", "XDG_CONFIG_HOME", *options, BUILD / "shaderd", "--cache-dir", self.cache, "--workers", "1"],
                stderr=log)
        wait_until(lambda: self.log.read_text().count("Listening on") == 1 + options.count("-l"))

    def test_an_activated_daemon_compiles_reports_and_leaves_the_socket(self) -> None:
        manager = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        manager.bind(str(self.folder / "notify"))
        manager.settimeout(PATIENCE)
        self.activate("-l", str(self.folder / "metrics"), "--fdname", "shaderd.socket:metrics",
                      "-E", f"NOTIFY_SOCKET={self.folder}/notify", "-E", "WATCHDOG_USEC=60000")
        self.assertEqual(self.connect().compile(request())["source"], "compiled")
        self.assertEqual([manager.recv(100) for _ in range(3)], [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"])
        manager.close()

        scraper = self.connect(self.folder / "metrics")
        scraper.send(b"GET /metrics HTTP/1.0\r\n\r\n")
        self.assertEqual(scraper.socket.recv(15), b"HTTP/1.1 200 OK")
        self.stop()
        self.assertTrue(self.socket.is_socket())
        self.assertIn(f"\n<6>listening on unix:{self.socket}\n", self.log.read_text())

    def test_a_passed_socket_that_strangers_could_call_is_refused(self) -> None:
        self.activate("-l", f"@{self.folder}")
        self.connect()
        daemon, self.daemon = self.daemon, None
        assert daemon
        self.assertEqual(daemon.wait(PATIENCE), 1)
        self.assertIn("abstract socket", self.log.read_text())

    def test_the_installed_units_are_valid_and_hardened(self) -> None:
        prefix = self.folder / "a prefix"
        subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True, capture_output=True)
        environment = {**os.environ, "XDG_RUNTIME_DIR": str(self.folder)}

        def analyze(*words: str | Path) -> str:
            done = subprocess.run(["systemd-analyze", *words], env=environment, capture_output=True, text=True,
                                  check=False)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            self.assertNotIn("shaderd", done.stderr)
            return done.stdout

        for scope in "system", "user":
            units = prefix / "lib" / "systemd" / scope
            analyze(f"--{scope}", "verify", "--man=no", units / "shaderd.socket", units / "shaderd.service")
            report = analyze("security", "--offline=true", units / "shaderd.service")
            self.assertLessEqual(float(re.findall(r"exposure level for shaderd.service: (\S+)", report)[0]), 2.0)
        self.assertIn(self.start().call("hello")["compiler"], (units / "shaderd.socket").read_text())
