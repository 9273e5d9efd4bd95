"""A farm on loopback, for the tests, the demo and the benchmark: brokers and daemons that end with their owner."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import unittest
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from harness import BUILD, DAEMON, PATIENCE, Client, Map, variant, wait_until

BROKER = shutil.which("nats-server", path=f"{os.environ.get('PATH', '')}:/usr/sbin") or "nats-server"


class Program:
    """A process with a folder of its own, and its log there."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.folder = folder
        self.process: subprocess.Popen[bytes]

    def launch(self, command: Sequence[str], ready: str, environment: dict[str, str] | None = None) -> None:
        with (self.folder / "log").open("wb") as log:
            self.process = subprocess.Popen(command, stderr=log, env={**os.environ, **(environment or {})})
        try:
            self.await_log(ready)
        except BaseException:
            self.kill()
            raise

    @property
    def log(self) -> str:
        return (self.folder / "log").read_text()

    def await_log(self, pattern: str) -> None:
        wait_until(lambda: re.search(pattern, self.log) or self.process.poll() is not None)
        assert re.search(pattern, self.log), self.log

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class Broker(Program):
    def __init__(self, folder: Path, config: str = "", environment: dict[str, str] | None = None) -> None:
        """Without a config, it is a plain `nats-server -js`."""
        super().__init__(folder)
        (folder / "config").write_text(config)
        self.flags = [] if "jetstream" in config else ["-js", "-sd", str(folder)]
        self.environment, self.port = environment, -1  # a free one, which it then keeps
        self.start()

    def start(self) -> None:
        self.launch([BROKER, "-c", str(self.folder / "config"), "-a", "127.0.0.1", "-p", str(self.port), *self.flags],
                    "Server is ready", self.environment)
        self.await_log("client connections on")
        self.port = int(re.findall(r"client connections on 127.0.0.1:(\d+)", self.log)[0])

    @property
    def url(self) -> str:
        return f"nats://127.0.0.1:{self.port}"


class Daemon(Program):
    def __init__(self, folder: Path, flags: Sequence[str], program: str) -> None:
        super().__init__(folder)
        self.socket = folder / "socket"
        self.launch([program, "--listen", f"unix:{self.socket}", "--cache-dir", str(folder / "cache"), *flags],
                    "listening")
        self.client, self.control = Client(self.socket), Client(self.socket)
        self.sent = 0

    def stats(self) -> Any:
        return self.control.call("stats")

    def status(self) -> Any:
        return self.control.call("farm", {"action": "status"})

    def submit(self, requests: Iterable[Map]) -> None:
        calls = [[0, self.sent + i, "compile", [{"priority": "background", **params}]]
                 for i, params in enumerate(requests)]
        self.sent += len(calls)
        self.client.send(*calls)

    def collect(self) -> list[Map]:
        """The result or the error of each request that was submitted, in their order."""
        replies = sorted(self.client.receive() for _ in range(self.sent))
        assert [reply[1] for reply in replies] == list(range(self.sent))
        self.sent = 0
        return [error or result for _, _, error, result in replies]

    def run(self, requests: Iterable[Map]) -> list[Map]:
        self.submit(requests)
        return self.collect()

    def command(self, *words: str | Path) -> list[str]:
        return [str(BUILD / "shaderctl"), "--server", f"unix:{self.socket}", *map(str, words)]

    def shaderctl(self, *words: str | Path, status: int = 0) -> str:
        """Standard output, or standard error if it is to fail."""
        done = subprocess.run(self.command(*words), capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    def warm(self, *words: str | Path) -> Any:
        return json.loads(self.shaderctl("warm", "--json", *words))

    def stop(self) -> None:
        """It must exit cleanly, since sanitizers report that way."""
        try:
            self.process.terminate()
            assert self.process.wait(PATIENCE) in (0, -signal.SIGKILL), self.log
            assert not re.search("Sanitizer|runtime error", self.log), self.log
        finally:
            self.kill()
            self.client.socket.close()
            self.control.socket.close()


class Site(ExitStack):
    """Owns the programs and their folders."""

    def __init__(self, *flags: str) -> None:
        """Every daemon of a farm gets the flags."""
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="shaderd-")))
        self.flags, self.count = flags, 0

    def new_folder(self) -> Path:
        self.count += 1
        return self.folder / str(self.count)

    def broker(self, config: str = "", environment: dict[str, str] | None = None) -> Broker:
        broker = Broker(self.new_folder(), config, environment)
        self.callback(broker.kill)
        return broker

    def daemon(self, *flags: str, program: str = DAEMON) -> Daemon:
        daemon = Daemon(self.new_folder(), flags, program)
        self.callback(daemon.stop)
        return daemon

    def submitter(self, url: str, *flags: str, program: str = DAEMON) -> Daemon:
        return self.daemon("--farm", url, *self.flags, *flags, program=program)

    def node(self, url: str, name: str, *flags: str, program: str = DAEMON) -> Daemon:
        node = self.submitter(url, "--farm-node", "--farm-name", name, *flags, program=program)
        node.await_log("takes jobs")
        return node


def variants(count: int, first: int = 0) -> list[Map]:
    return [variant(number) for number in range(first, first + count)]


class FarmTest(unittest.TestCase):
    """The timeout is long unless a test waits for it, so that a busy machine does not look like a lost one."""

    def setUp(self) -> None:
        self.site = self.enterContext(Site("--workers", "1", "--farm-check", "0", "--farm-timeout", "20s"))

    def assert_right(self, daemon: Daemon, requests: list[Map], results: list[Map], source: str | None) -> None:
        """Compares them with what the daemon compiles itself, past every cache and the farm."""
        for params, result in zip(requests, results, strict=True):
            own = daemon.control.compile({**params, "cache": False})
            self.assertEqual(own["source"], "compiled")
            self.assertEqual((result.get("binary"), result.get("key")), (own["binary"], own["key"]), result)
            self.assertEqual(result["source"], source or result["source"])

    def assert_runs(self, daemon: Daemon, requests: list[Map], source: str) -> list[Map]:
        results = daemon.run(requests)
        self.assert_right(daemon, requests, results, source)
        return results

    def assert_fails(self, daemon: Daemon, params: Map, code: str, pattern: str) -> None:
        (error,) = daemon.run([params])
        self.assertEqual(error.get("code"), code, error)
        self.assertRegex(error["message"], pattern)
