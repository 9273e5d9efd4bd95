"""The tests' own parts of a farm: a plain NATS client that shares no code with the daemon, and a line to cut."""

import hashlib
import json
import select
import socket
import ssl
import threading
from dataclasses import dataclass
from typing import Any

import msgpack

from harness import PATIENCE, Map


@dataclass
class Message:
    subject: str
    reply: str
    body: bytes


class Nats:
    def __init__(self, port: int, tls: ssl.SSLContext | None = None, **login: str) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with self.socket.makefile("rb") as greeting:
            greeting.readline()
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname="127.0.0.1")
        self.lines = self.socket.makefile("rb")
        self.errors: list[str] = []
        self.messages: list[Message] = []
        options: Map = {"verbose": False, "headers": True, "no_responders": True, "protocol": 1, **login}
        self.socket.sendall(f"CONNECT {json.dumps(options)}\r\n".encode())
        self.subscribe("test.answer")

    def close(self) -> None:
        self.lines.close()
        self.socket.close()

    def read(self) -> bytes:
        """Takes in one thing that the broker says, and returns its verb."""
        line = self.lines.readline()
        verb, *words = line.split()
        if verb == b"-ERR":
            self.errors.append(line.decode())
        elif verb == b"PING":
            self.socket.sendall(b"PONG\r\n")
        elif verb in (b"MSG", b"HMSG"):
            data = self.lines.read(int(words.pop()) + 2)[:-2]
            body = data[int(words.pop()):] if verb == b"HMSG" else data
            self.messages.append(Message(words[0].decode(), b"".join(words[2:]).decode(), body))
        return verb

    def flush(self) -> None:
        self.socket.sendall(b"PING\r\n")
        while self.read() != b"PONG":
            pass

    def subscribe(self, subject: str) -> None:
        self.socket.sendall(f"SUB {subject} {subject}\r\n".encode())
        self.flush()

    def publish(self, subject: str, body: bytes = b"", reply: str = "") -> None:
        self.socket.sendall(f"PUB {subject} {reply} {len(body)}\r\n".encode() + body + b"\r\n")

    def receive(self) -> Message:
        while not self.messages:
            self.read()
        return self.messages.pop(0)

    def request(self, subject: str, body: bytes = b"") -> Message:
        self.publish(subject, body, "test.answer")
        return self.receive()

    def api(self, subject: str, **params: Any) -> Any:
        return json.loads(self.request(f"$JS.API.{subject}", json.dumps(params).encode() if params else b"").body)

    def stream(self, name: str) -> Any:
        return self.api(f"STREAM.INFO.SHADERD_V1_{name}")["state"]

    def read_result(self, key: bytes) -> Any:
        return msgpack.unpackb(self.request(f"$JS.API.DIRECT.GET.SHADERD_V1_RESULTS.{result_subject(key)}").body)

    def write_result(self, key: bytes, head: Map) -> None:
        self.request(result_subject(key), msgpack.packb(head))

    def pull(self, compiler: str) -> Message:
        return self.request(f"$JS.API.CONSUMER.MSG.NEXT.SHADERD_V1_JOBS.{compiler.replace('.', '_')}", b"1")


def result_subject(key: bytes) -> str:
    return f"shaderd.v1.result.{key.hex()}.0"


def result_head(key: bytes, data: bytes, node: str) -> Map:
    return {"key": key, "digest": hashlib.sha256(data).digest(), "node": node, "data": data}


class Proxy:
    """Passes bytes to and from a port of loopback. While it is cut, they wait, and neither end is told."""

    def __init__(self, port: int, host: str = "127.0.0.1") -> None:
        self.target, self.listener = port, socket.create_server((host, 0))
        self.url = f"nats://{host}:{self.listener.getsockname()[1]}"
        self.is_whole, self.is_closed = threading.Event(), False
        self.is_whole.set()
        self.others: dict[socket.socket, socket.socket] = {}
        self.thread = threading.Thread(target=self.serve)
        self.thread.start()

    def serve(self) -> None:
        while not self.is_closed:
            for end in select.select([self.listener, *self.others], [], [], 0.05)[0]:
                self.is_whole.wait()
                if end is self.listener:
                    near, far = self.listener.accept()[0], socket.create_connection(("127.0.0.1", self.target))
                    self.others.update({near: far, far: near})
                elif end in self.others and not self.pass_on(end):
                    self.others.pop(self.others[end]).close()
                    self.others.pop(end).close()

    def pass_on(self, end: socket.socket) -> bool:
        try:
            data = end.recv(1 << 16)
            self.others[end].sendall(data)
        except OSError:
            return False
        return bool(data)

    def cut(self) -> None:
        self.is_whole.clear()

    def mend(self) -> None:
        self.is_whole.set()

    def close(self) -> None:
        self.is_closed = True
        self.mend()
        self.thread.join()
        for end in (self.listener, *self.others):
            end.close()
