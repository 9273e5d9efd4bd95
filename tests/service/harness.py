"""What the end-to-end tests share: private daemons, a plain client, and requests.

BUILD_DIR names the build folder, and DAEMON may name another shaderd. No test asserts a time: PATIENCE only turns a
hang into a failure.
"""

import functools
import hashlib
import os
import re
import signal
import socket
import struct
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgpack
import zstandard

Map = dict[str, Any]

BUILD = Path(os.environ["BUILD_DIR"])
DAEMON = os.environ.get("DAEMON") or str(BUILD / "shaderd")
PATIENCE = 60

os.environ["XDG_CONFIG_HOME"] = os.devnull  # keeps the user's own config file out of the tests


def shader_path(name: str) -> Path:
    return BUILD / "spirv" / f"service_{name}.spv"


@functools.cache
def shader(name: str) -> bytes:
    return shader_path(name).read_bytes()


def spec(constant: int, value: float, layout: str = "<I") -> Map:
    return {"id": constant, "data": struct.pack(layout, value)}


def request(name: str = "plain", stage: Map | None = None, **fields: Any) -> Map:
    return {"target": "gfx1030", "stages": [{"spirv": shader(name), **(stage or {})}], **fields}


def variant(number: int, **fields: Any) -> Map:
    """A request with a key of its own."""
    return request("specs", {"spec": [spec(0, 100 + number)]}, **fields)


def by_digest(params: Map) -> Map:
    def replace(stage: Map) -> Map:
        return {**{k: v for k, v in stage.items() if k != "spirv"}, "digest": hashlib.sha256(stage["spirv"]).digest()}

    return {**params, "stages": [replace(stage) for stage in params["stages"]]}


def pipeline(*stages: str | Map, **fields: Any) -> Map:
    """A stage may be just the name of its shader."""
    return request(stages=[{"spirv": shader(s)} if isinstance(s, str) else s for s in stages], **fields)


def pair(**fields: Any) -> Map:
    return pipeline("vertex", "fragment", **fields)


def layout(*bindings: Map) -> Map:
    return {"sets": [{"set": 0, "bindings": list(bindings)}]}


def vertex_input(*attributes: Map, **fields: Any) -> Map:
    return {"vertex_input": {"bindings": [{"binding": 0, "stride": 16}], "attributes": list(attributes), **fields}}


# State that fits pair().
CAMERA: Map = {"binding": 0, "type": "uniform_buffer"}
PICTURE: Map = {"binding": 1, "type": "combined_image_sampler"}
POSITION: Map = {"location": 0, "binding": 0, "format": "r32g32b32_sfloat"}
COLOUR: Map = {"location": 1, "binding": 0, "format": "r8g8b8a8_unorm", "offset": 12}
STATE: Map = {
    **layout({**CAMERA, "type": "uniform_buffer_dynamic"},
             {**PICTURE, "count": 1, "samplers": [{"mag_filter": "linear", "lod_bias": -1, "max_lod": 2.5}]}),
    **vertex_input(POSITION, COLOUR),
    "topology": "triangle_list",
    "targets": [{"format": "b8g8r8a8_srgb", "write_mask": 15, "blend": {"src_color": "src_alpha"}}],
    "samples": 4,
    "min_sample_shading": 0,
    "alpha_to_coverage": False,
    "dynamic": ["sample_locations"],
}


def decompress(frame: bytes) -> bytes:
    return bytes(zstandard.ZstdDecompressor().decompress(frame))


def metadata(result: Map) -> Any:
    """The note of a result's ELF."""
    elf = decompress(result["binary"])
    name = elf.index(b"AMDGPU\0\0")
    (size,) = struct.unpack_from("<I", elf, name - 8)
    return msgpack.unpackb(elf[name + 8:name + 8 + size], strict_map_key=False)


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never held")
        time.sleep(0.005)


def process_state(pid: int) -> str:
    """The letter of proc(5), and Z also for a process that is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return "Z"


def proc_field(pid: int, file: str, name: str) -> int:
    return int(re.findall(rf"(?m)^{name}:\s*(\d+)", Path(f"/proc/{pid}/{file}").read_text())[0])


class Client:
    def __init__(self, address: Path | tuple[str, int]) -> None:
        self.socket = socket.socket(socket.AF_UNIX if isinstance(address, Path) else socket.AF_INET)
        self.socket.settimeout(PATIENCE)
        self.unpacker = msgpack.Unpacker()
        try:
            self.socket.connect(str(address) if isinstance(address, Path) else address)
        except OSError:
            self.socket.close()
            raise

    def send(self, *messages: Any) -> None:
        self.socket.sendall(b"".join(m if isinstance(m, bytes) else msgpack.packb(m) for m in messages))

    def receive(self) -> Any:
        """The next reply, or None at the end of the stream."""
        while (reply := next(self.unpacker, None)) is None:
            if not (data := self.socket.recv(1 << 16)):
                return None
            self.unpacker.feed(data)
        return reply

    def receive_all(self) -> list[Any]:
        return list(iter(self.receive, None))

    def exchange(self, method: str, params: Map) -> tuple[Any, Any]:
        self.send([0, 77, method, [params]])
        kind, reply_id, error, result = self.receive()
        assert (kind, reply_id) == (1, 77) and (error is None) != (result is None), (kind, reply_id, error)
        return error, result

    def call(self, method: str, params: Map | None = None) -> Any:
        error, result = self.exchange(method, params or {})
        assert error is None, error
        return result

    def compile(self, params: Map) -> Any:
        return self.call("compile", params)

    def pause_workers(self, which: slice = slice(None)) -> list[int]:
        """From now on compiles stay in flight, for as long as the test needs."""
        pids: list[int] = self.call("stats")["worker_pids"][which]
        for pid in pids:
            os.kill(pid, signal.SIGSTOP)
        wait_until(lambda: all(process_state(pid) == "T" for pid in pids))
        return pids


def resume(pids: list[int]) -> None:
    for pid in pids:
        os.kill(pid, signal.SIGCONT)


class ServiceTest(unittest.TestCase):
    """Gives a test a folder and at most one daemon at a time, which must exit cleanly: sanitizers report that way."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="shaderd-")))
        self.socket, self.cache, self.log = self.folder / "socket", self.folder / "cache", self.folder / "log"
        self.daemon: subprocess.Popen[bytes] | None = None
        self.addCleanup(self.stop)

    def command(self, *flags: str) -> list[str]:
        return [DAEMON, "--listen", f"unix:{self.socket}", "--cache-dir", str(self.cache),
                "--workers", "2", *flags]

    def start(self, *flags: str, wrapper: Sequence[str] = ()) -> Client:
        """Starts or restarts the daemon, and connects. A wrapper is a command that becomes the daemon."""
        self.stop()
        with self.log.open("wb") as log:
            daemon = self.daemon = subprocess.Popen([*wrapper, *self.command(*flags)], stderr=log)
        wait_until(lambda: b"listening" in self.log.read_bytes() or daemon.poll() is not None)
        self.assertIsNone(daemon.poll(), self.log.read_text())
        return self.connect()

    def run_daemon(self, *flags: str, status: int) -> str:
        """For a daemon that exits by itself. Returns its log."""
        return self.run_program(self.command(*flags), status)[1]

    def shaderctl(self, *words: str | Path, status: int = 0) -> tuple[str, str]:
        return self.run_program([BUILD / "shaderctl", *words], status)

    def run_program(self, command: Sequence[str | Path], status: int) -> tuple[str, str]:
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertNotRegex(done.stderr, "Sanitizer|runtime error")
        return done.stdout, done.stderr

    def port(self, text: str) -> int:
        """The one that the system chose, from the line of the log that has this text."""
        wait_until(lambda: text in self.log.read_text())
        return int(re.findall(rf"{text}:.*:(\d+)", self.log.read_text())[0])

    def connect(self, address: Path | tuple[str, int] | None = None) -> Client:
        client = Client(address or self.socket)
        self.addCleanup(client.socket.close)
        return client

    def stop(self, by: signal.Signals | None = signal.SIGTERM) -> None:
        """With None, waits for the daemon to exit by itself."""
        daemon, self.daemon = self.daemon, None
        if daemon:
            try:
                if by:
                    daemon.send_signal(by)
                self.assertEqual(daemon.wait(PATIENCE), -by if by == signal.SIGKILL else 0, self.log.read_text())
            finally:
                daemon.kill()
            self.assertNotRegex(self.log.read_text(), "Sanitizer|runtime error")

    def assert_error(self, error: Any, code: str, text: str = "") -> None:
        self.assertIsNotNone(error, f"wanted {code}: {text}")
        self.assertEqual(error["code"], code, error)
        self.assertIn(text, error["message"])

    def assert_refused(self, client: Client, params: Map, code: str, text: str = "") -> None:
        self.assert_error(client.exchange("compile", params)[0], code, text)
