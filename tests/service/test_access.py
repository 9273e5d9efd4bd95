"""Who may call, and for how long a client may hold on to something."""

import contextlib
import os
import resource
import socket
import ssl
import stat
import tempfile
import time
import unittest
import urllib.request
from pathlib import Path

import msgpack
from credentials import Authority
from harness import PATIENCE, Client, ServiceTest, request, shader_path, variant, wait_until

NOBODY = 65534


class Sockets(ServiceTest):
    @unittest.skipUnless(os.geteuid() == 0, "only root can act as another user")
    def test_only_the_user_and_the_group_connect_and_only_the_user_stops(self) -> None:
        def connect_as(group: int) -> Client:
            groups, own_group = os.getgroups(), os.getegid()
            try:
                os.setgroups([])
                os.setegid(group)
                os.seteuid(NOBODY)
                return self.connect()
            finally:
                os.seteuid(0)
                os.setegid(own_group)
                os.setgroups(groups)

        self.folder.chmod(0o755)
        self.start()
        self.assertRaises(PermissionError, connect_as, os.getegid())
        self.socket = self.folder / "new" / "socket"
        self.start("--socket-group", "4242")
        self.assertRaises(PermissionError, connect_as, NOBODY)
        member = connect_as(4242)
        self.assertEqual(member.compile(request())["source"], "compiled")
        self.assert_error(member.exchange("stop", {})[0], "invalid_request", "own user")
        self.assert_error(member.exchange("cache", {"action": "clear"})[0], "invalid_request", "own user")

    def test_the_group_gets_its_rights_whatever_the_umask(self) -> None:
        self.addCleanup(os.umask, os.umask(0o077))
        self.start("--socket-group", str(os.getegid()))
        self.assertEqual(stat.S_IMODE(self.socket.stat().st_mode), 0o660)

    def test_no_address_beyond_loopback_goes_without_tls(self) -> None:
        for flag in "--listen", "--metrics":
            self.assertIn("needs TLS", self.run_daemon(flag, "tcp:0.0.0.0:0", status=2))
            self.assertIn("tls-cert", self.run_daemon(flag, "tls:127.0.0.1:0", status=1))


class Tls(ServiceTest):
    authority: Authority
    stranger: Authority
    server: tuple[str, str]
    client: tuple[str, str]

    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="shaderd-")))
        cls.authority, cls.stranger = Authority(folder / "ours"), Authority(folder / "theirs")
        cls.server, cls.client = cls.authority.issue("server", "serverAuth"), cls.authority.issue("client")

    def start_tls(self, *flags: str) -> Client:
        return self.start("--listen", "tls:127.0.0.1:0", *self.authority.flags(self.server), *flags)

    def connect_tls(self, context: ssl.SSLContext) -> Client:
        client = self.connect(("127.0.0.1", self.port("listening on tls")))
        client.socket = context.wrap_socket(client.socket, server_hostname="127.0.0.1")
        self.addCleanup(client.socket.close)
        return client

    def test_a_valid_client_is_served_in_any_volume_but_may_not_stop_the_daemon(self) -> None:
        first = self.start_tls().compile(request())
        client = self.connect_tls(self.authority.context(self.client))
        assert isinstance(client.socket, ssl.SSLSocket)
        self.assertEqual(client.socket.version(), "TLSv1.3")
        self.assert_refused(client, request(stage={"spirv": bytes(3 << 20)}), "invalid_spirv")
        client.send(*([0, i, "get", [{"key": first["key"]}]] for i in range(1500)))
        self.assertEqual({client.receive()[3]["binary"] for _ in range(1500)}, {first["binary"]})
        self.assert_error(client.exchange("stop", {})[0], "invalid_request", "own user")

    def test_a_client_with_no_wrong_or_expired_credentials_gets_nothing(self) -> None:
        control = self.start_tls("--log-level", "debug")
        key = control.compile(request())["key"]
        old = self.authority.context(self.client)
        old.maximum_version = ssl.TLSVersion.TLSv1_2
        cases = [
            (self.authority.context(None), "CERTIFICATE_REQUIRED"),
            (self.authority.context(self.stranger.issue("stranger")), "UNKNOWN_CA|DECRYPT_ERROR"),
            (self.authority.context(self.authority.issue("expired", seconds=(-7200, -3600))), "CERTIFICATE_EXPIRED"),
            (self.authority.context(self.authority.issue("early", seconds=(3600, 7200))), "BAD_CERTIFICATE"),
            (self.authority.context(self.server), "UNSUPPORTED_CERTIFICATE"),
            (old, "PROTOCOL_VERSION"),
        ]
        for context, alert in cases:
            with self.subTest(alert), self.assertRaisesRegex(ssl.SSLError, alert):
                self.connect_tls(context).call("get", {"key": key})

        plain = self.connect(("127.0.0.1", self.port("listening on tls")))
        plain.send(*([0, i, "get", [{"key": key}]] for i in range(500)))
        self.assertLessEqual(len(plain.socket.recv(100)), len(b"one alert"))
        stats = control.call("stats")
        self.assertEqual([stats["hits"], stats["connections"], stats["refused_clients"]], [0, 1, len(cases) + 1])
        self.assertIn("certificate has expired", self.log.read_text())

    def test_a_connection_ends_with_its_certificate(self) -> None:
        self.start_tls()
        with contextlib.suppress(ssl.SSLError):  # on a slow machine it may have expired already
            self.assertIsNone(self.connect_tls(self.authority.context(self.authority.issue("brief", seconds=(-9, 1))))
                              .receive())

    def test_strangers_who_say_nothing_keep_nobody_out(self) -> None:
        control = self.start_tls("--max-connections", "2")
        address = ("127.0.0.1", self.port("listening on tls"))
        silent = [self.connect(address) for _ in range(300)]
        self.assertEqual(self.connect_tls(self.authority.context(self.client)).call("hello")["protocol"], 1)
        self.assertIsNone(silent[0].receive())
        self.assertGreater(control.call("stats")["refused_clients"], 0)

        self.start_tls("--client-timeout", "50ms")
        self.assertIsNone(self.connect(("127.0.0.1", self.port("listening on tls"))).receive())

    def test_shaderctl_and_the_daemon_check_each_other(self) -> None:
        binary = self.start_tls().compile(request())["binary"]
        port, out = self.port("listening on tls"), self.folder / "out.zst"

        def run(host: str, flags: list[str], status: int) -> str:
            return self.shaderctl("--server", f"tls:{host}:{port}", *flags, "compile", shader_path("plain"), "-o", out,
                                  status=status)[1]

        expired = self.authority.issue("stale", seconds=(-7200, -3600))
        self.assertIn("certificate expired", run("127.0.0.1", self.authority.flags(expired), 1))
        self.assertIn("certificate is not valid", run("127.0.0.1", self.stranger.flags(self.client), 1))
        self.assertIn("mismatch", run("localhost", self.authority.flags(self.client), 1))
        self.assertIn("as the TLS key", run("127.0.0.1", self.authority.flags((self.client[0], self.server[1])), 1))
        self.assertIn("--tls-cert", run("127.0.0.1", [], 2))
        self.assertFalse(out.exists())
        run("127.0.0.1", self.authority.flags(self.client), 0)
        self.assertEqual(out.read_bytes(), binary)

    def test_metrics_can_have_tls_too(self) -> None:
        self.start("--metrics", "tls:127.0.0.1:0", *self.authority.flags(self.server))
        url = f"https://127.0.0.1:{self.port('metrics on tls')}/metrics"

        def fetch(identity: tuple[str, str] | None) -> bytes:
            handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(0, self.authority.context(identity))
            with urllib.request.build_opener(*handlers).open(url, timeout=PATIENCE) as reply:
                return bytes(reply.read())

        self.assertIn(b"shaderd_compiles_total 0", fetch(self.client))
        self.assertRaises(OSError, fetch, None)


class Holding(ServiceTest):
    def test_those_who_stall_are_dropped_and_one_who_waits_or_rests_is_not(self) -> None:
        resting = self.start("--client-timeout", "200ms", "--max-compile-time", "1h")
        key = resting.compile(request())["key"]
        resting.pause_workers()
        waiting, half, oversized, deaf, trickling = (self.connect() for _ in range(5))
        waiting.send([0, 1, "compile", [variant(0)]])
        message = msgpack.packb([0, 1, "compile", [request(stage={"spirv": bytes(1 << 20)})]])
        half.send(message[:100])
        oversized.send(b"\x94\x00\x05\xa7compile\xc6\x7f\xff\xff\xff")
        deaf.send(*([0, i, "get", [{"key": key}]] for i in range(1000)))
        with self.assertRaises(ConnectionError):
            for at in range(PATIENCE * 100):
                trickling.send(message[at:at + 1])
                time.sleep(0.01)

        wait_until(lambda: resting.call("stats")["dropped_clients"] == 4)
        self.assertEqual(waiting.call("stats")["connections"], 2)
        waiting.send([0, 2, "cancel", [{"id": 1}]])

    def test_an_idle_client_goes_when_its_time_is_up_or_its_place_is_needed(self) -> None:
        self.assertIsNone(self.start("--client-idle-timeout", "50ms", "--client-timeout", "50ms").receive())

        idle = self.start("--max-connections", "1", "--client-timeout", "50ms")
        idle.call("hello")
        wait_until(lambda: self.connect().exchange("hello", {})[1])
        self.assertIsNone(idle.receive())

    def test_running_out_of_descriptors_costs_only_the_newcomers(self) -> None:
        control = self.start(wrapper=["prlimit", "--nofile=128"])
        self.assertEqual(control.call("hello")["limits"]["connections"], 28)
        crowd = [self.connect() for _ in range(min(200, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 2))]
        crowd[-1].receive()
        control.compile(request())
        self.assertEqual(control.call("cache", {"action": "stats"})["entries"], 1)
        for client in crowd:
            client.socket.shutdown(socket.SHUT_RDWR)
        wait_until(lambda: control.call("stats")["connections"] == 1)
