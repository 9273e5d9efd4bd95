"""The protocol as a client sees it: methods, pipelining, bad messages and limits."""

import socket
import threading

import msgpack
from harness import Map, ServiceTest, decompress, request, resume, shader, spec, variant, wait_until


class Methods(ServiceTest):
    def test_hello_gives_versions_targets_and_the_limits_in_force(self) -> None:
        hello = self.start("--max-module-size", "1M").call("hello")
        self.assertEqual((hello["protocol"], hello["abi"]), (1, 1))
        self.assertRegex(hello["compiler"], r"^[0-9a-f]{16}-zstd")
        self.assertEqual(hello["targets"], [f"gfx{n}" for n in (*range(1030, 1037), *range(1100, 1104))])
        self.assertLessEqual({"compute", "asm", "vertex", "fragment", "state"}, set(hello["features"]))
        self.assertEqual(hello["limits"]["module_bytes"], 1 << 20)

    def test_a_result_comes_back_from_memory_and_by_key(self) -> None:
        client = self.start()
        first = client.compile(request())
        self.assertEqual(first["source"], "compiled")
        self.assertGreater(first["compile_us"], 0)
        self.assertEqual(decompress(first["binary"])[:4], b"\x7fELF")

        hit = {**first, "source": "memory", "compile_us": 0}
        self.assertEqual(client.compile(request()), hit)
        self.assertEqual(client.call("get", {"key": first["key"]}), hit)
        self.assert_error(client.exchange("get", {"key": bytes(32)})[0], "not_found")
        stats = client.call("stats")
        self.assertEqual([stats["compiles"], stats["hits"], stats["errors"], len(stats["worker_pids"])], [1, 2, 1, 2])

    def test_cache_false_neither_reads_nor_writes(self) -> None:
        client = self.start()
        uncached = client.compile(request(cache=False))
        self.assert_error(client.exchange("get", {"key": uncached["key"]})[0], "not_found")
        for params in request(), request(cache=False):
            result = client.compile(params)
            self.assertEqual([result["source"], result["binary"]], ["compiled", uncached["binary"]])

    def test_asm_is_text(self) -> None:
        self.assertIn("s_endpgm", decompress(self.start().compile(request(emit="asm"))["binary"]).decode("ascii"))

    def test_tcp_serves_the_same_cache(self) -> None:
        first = self.start("--listen", "tcp:127.0.0.1:0").compile(request())
        again = self.connect(("127.0.0.1", self.port("listening on tcp"))).compile(request())
        self.assertEqual([again["source"], again["binary"]], ["memory", first["binary"]])


class Pipelining(ServiceTest):
    def test_identical_requests_in_flight_compile_once(self) -> None:
        control = self.start()
        paused = control.pause_workers()
        clients = [self.connect() for _ in range(3)]
        for client in clients:
            client.send(*([0, i, "compile", [request()]] for i in range(5)))
            self.assertEqual(client.call("stats")["jobs"], 1)
        clients.pop(0).socket.close()  # the one whose request began the job
        resume(paused)

        results = [client.receive()[3] for client in clients for _ in range(5)]
        self.assertEqual(len({result["binary"] for result in results}), 1)
        self.assertEqual(control.call("stats")["compiles"], 1)

    def test_a_full_connection_is_not_read_until_it_drains(self) -> None:
        control, client = self.start("--max-in-flight", "4"), self.connect()
        paused = control.pause_workers()
        client.send(*([0, i, "compile", [variant(i)]] for i in range(20)))
        wait_until(lambda: control.call("stats")["queued"] >= 2)
        self.assertEqual(control.call("stats")["jobs"], 4)
        resume(paused)
        self.assertEqual(sorted(client.receive()[1] for _ in range(20)), list(range(20)))

    def test_a_client_that_does_not_read_holds_up_only_itself(self) -> None:
        control, client = self.start(), self.connect()
        first, count = control.compile(request()), 20000
        gets = [[0, i, "get", [{"key": first["key"]}]] for i in range(count)]
        sender = threading.Thread(target=client.send, args=gets)
        sender.start()
        wait_until(lambda: control.call("stats")["hits"] > 0)
        self.assertEqual(control.compile(variant(0))["source"], "compiled")
        self.assertLess(control.call("stats")["hits"], count)

        for i in range(count):
            self.assertEqual(client.receive(), [1, i, None, {**first, "source": "memory", "compile_us": 0}])
        sender.join()

    def test_requests_before_a_half_close_are_answered(self) -> None:
        client = self.start()
        client.send([2, "compile", [request()]], [0, 1, "compile", [request()]], [0, 2**32 - 1, "hello", []])
        client.socket.shutdown(socket.SHUT_WR)
        self.assertEqual(sorted(reply[1:3] for reply in client.receive_all()), [[1, None], [2**32 - 1, None]])


class BadInput(ServiceTest):
    def test_a_bad_request_is_named_and_the_connection_goes_on(self) -> None:
        stage = {"spirv": shader("plain")}
        cases: list[tuple[Map, str, str]] = [
            ({}, "invalid_request", '"target"'),
            (request(target="gfx900"), "invalid_request", "gfx900"),
            (request(target=7), "invalid_request", '"target" must be a string'),
            (request(colour=1), "invalid_request", 'unknown key "colour"'),
            ({**request(), "a\n\x1b[2J": 1}, "invalid_request", r'"a\x0a\x1b[2J"'),
            (request(priority="now"), "invalid_request", "urgent"),
            (request(stages=[]), "invalid_request", '"stages"'),
            (request(stages=[stage] * 3), "invalid_request", '"stages"'),
            (request(stages=[7]), "invalid_request", "must be a map"),
            (request(stages=[stage] * 2), "invalid_request", "vertex"),
            (request(buffers="address"), "invalid_request", "pointer"),
            (request(stage={"wave": 16}), "invalid_request", '"wave"'),
            (request(stage={"entry": "main\0x"}), "invalid_request", "zero byte"),
            (request(stage={"entry": "absent"}), "invalid_request", "absent"),
            (request(stage={"spec": [spec(2**32, 1)]}), "invalid_request", "32 bits"),
            (request(stage={"spec": [{"id": 0, "data": bytes(9)}]}), "invalid_request", "9 bytes"),
            (request(stage={"spirv": "text"}), "invalid_request", '"spirv" must be binary'),
            (request(stage={"spirv": b""}), "invalid_spirv", ""),
            (request(stage={"spirv": b"#version 450\nvoid main() {}\n"}), "invalid_spirv", ""),
            (request(stage={"spirv": b"DXBC" + bytes(60)}), "invalid_spirv", ""),
            (request(stage={"spirv": shader("plain")[:-40]}), "invalid_spirv", ""),
        ]
        client = self.start()
        for params, code, text in cases:
            with self.subTest(code=code, text=text):
                self.assert_refused(client, params, code, text)
        self.assertEqual(client.call("stats")["errors"], len(cases))
        self.assertEqual(client.compile(request())["source"], "compiled")

    def test_a_bad_envelope_with_an_id_costs_one_request(self) -> None:
        repeated = b"\x94\x00\x05\xa3get\x91\x82" + 2 * (msgpack.packb("key") + msgpack.packb(bytes(32)))
        client = self.start()
        for message, text in [
            ([0, 5, "link", [{}]], '"link"'),
            ([0, 5, 9, [{}]], "method"),
            ([0, 5, "hello"], "[0, id"),
            ([0, 5, "hello", {}], "params"),
            ([0, 5, "stats", [{"a": 1}]], '"a"'),
            ([0, 5, "get", [{"key": b"x"}]], "32 bytes"),
            (repeated, "repeated"),
        ]:
            with self.subTest(text):
                client.send(message)
                _, reply_id, error, _ = client.receive()
                self.assertEqual(reply_id, 5)
                self.assert_error(error, "invalid_request", text)

    def test_a_stream_that_makes_no_sense_gets_an_error_and_its_end(self) -> None:
        control = self.start()
        for data, code in [(b"GET / HTTP/1.1\r\n\r\n", "invalid_request"), (b"\x94\x00\x01\xc1", "invalid_request"),
                           (b"\xda\xff\xff", "invalid_request"), (b"\x94\x01\x01\xc0\xc0", "invalid_request"),
                           (b"\xdd\xff\xff\xff\xff", "limit"), (b"\x91" * 100000, "limit")]:
            with self.subTest(data[:8]):
                client = self.connect()
                client.send(data)
                self.assert_error(client.receive()[2], code)
                self.assertIsNone(client.receive())
        wait_until(lambda: control.call("stats")["connections"] == 1)

    def test_a_cut_message_is_reported(self) -> None:
        client = self.start()
        client.send(msgpack.packb([0, 5, "compile", [request()]])[:-9])
        client.socket.shutdown(socket.SHUT_WR)
        self.assert_error(client.receive()[2], "invalid_request", "ends within a message")


class Limits(ServiceTest):
    def test_each_limit_on_a_message_is_named_and_the_connection_goes_on(self) -> None:
        deep: list[object] = []
        for _ in range(20):
            deep = [deep]
        client = self.start()
        self.assert_refused(client, request(stage={"spirv": bytes(64 << 20)}), "limit", "max-message-size")
        self.assert_refused(client, request(stage={"spirv": bytes((16 << 20) + 4)}), "limit", "max-module-size")
        self.assert_refused(client, request(stage={"spirv": bytes(16 << 20)}), "invalid_spirv")
        self.assert_refused(client, request(stages=deep), "limit", "max-message-depth")
        self.assert_refused(client, request(stages=[None] * 65536), "limit", "max-message-objects")
        self.assertEqual(client.compile(request())["source"], "compiled")

    def test_a_message_that_is_too_large_is_refused_before_it_arrives(self) -> None:
        client = self.start()
        client.send(b"\x94\x00\x05\xa7compile\xc6\x7f\xff\xff\xff")
        self.assert_error(client.receive()[2], "limit", "max-message-size")

    def test_the_compilers_limits_reach_the_workers(self) -> None:
        for flag, word in [("nodes=3", "nodes"), ("nesting=1", "nest"), ("compile-memory=1K", "memory")]:
            with self.subTest(flag):
                self.assert_refused(self.start(f"--max-{flag}"), request(), "limit", word)

    def test_a_connection_too_many_is_told_so_and_a_place_can_be_had_again(self) -> None:
        first, second, third = self.start("--max-connections", "2"), self.connect(), self.connect()
        self.assert_error(third.exchange("hello", {})[0], "limit", "max-connections")
        self.assertIsNone(third.receive())
        self.assert_error(self.connect().receive()[2], "limit", "max-connections")  # one that asks nothing
        second.socket.close()
        wait_until(lambda: first.call("stats")["connections"] == 1)
        self.assertEqual(self.connect().call("stats")["connections"], 2)
