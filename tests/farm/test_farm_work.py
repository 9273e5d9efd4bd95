"""A farm at work, with nothing going wrong."""

import json
import random
import re
import socket
import struct
import subprocess
from contextlib import closing
from pathlib import Path

from farming import FarmTest, variants
from harness import BUILD, DAEMON, STATE, pair, request, shader, shader_path, variant, wait_until
from peers import Nats


def padded(module: bytes, size: int) -> bytes:
    """Adds OpSourceExtension instructions of random text, after the execution mode."""
    text = random.Random(size).randbytes(size // 2).hex().encode()
    pieces = [text[at:at + 4092] + bytes(4) for at in range(0, len(text) - 4092, 4092)]
    at = 20
    while module[at:at + 2] in (b"\x11\0", b"\x0b\0", b"\x0e\0", b"\x0f\0", b"\x10\0"):
        at += 4 * struct.unpack_from("<H", module, at + 2)[0]
    return module[:at] + b"".join(struct.pack("<HH", 4, 1025) + piece for piece in pieces) + module[at:]


class Work(FarmTest):
    def test_nodes_compile_once_for_every_machine(self) -> None:
        broker = self.site.broker()
        nodes = [self.site.node(broker.url, name) for name in ("ash", "elm")]
        first, second = (self.site.submitter(broker.url, "--require-farm") for _ in range(2))
        requests = [*variants(100), pair(state=STATE), request(target="gfx1100"), request(emit="asm")]

        results = first.run(requests)
        self.assertEqual([first.stats()[key] for key in ("compiles", "farm_compiles")], [0, 103])
        wait_until(lambda: first.stats()["farm_nodes"] == 2)  # a node answers one roll call a tick
        self.assertTrue(all(result["compile_us"] > 0 for result in results))
        self.assertEqual(sum(node.stats()["compiles"] for node in nodes), 103)
        self.assert_right(first, requests, results, "farm")
        self.assertIn(first.control.compile(requests[0])["source"], ("memory", "disk"))
        with closing(Nats(broker.port)) as nats:
            self.assertEqual(nats.stream("MODULES")["last_seq"], 4 * 2)  # each a head and a chunk
            self.assertIn(nats.read_result(results[0]["key"])["node"], ("ash", "elm"))

        for node in nodes:
            node.stop()
        self.assertEqual(second.run(requests), [{**result, "compile_us": 0} for result in results])
        self.assertEqual([second.stats()[key] for key in ("compiles", "farm_compiles", "hits")], [0, 0, 103])

    def test_only_the_background_travels(self) -> None:
        broker = self.site.broker()
        node, daemon = self.site.node(broker.url, "ash"), self.site.submitter(broker.url, "--require-farm")
        self.assert_runs(daemon, [variant(0, priority="urgent"), variant(1, priority="normal")], "compiled")
        self.assertEqual(node.stats()["compiles"], 0)

        node.control.pause_workers()
        daemon.submit(variants(3, 10))
        wait_until(lambda: node.stats()["jobs"] > 0)
        self.assertIn("binary", daemon.control.compile(variant(10, priority="urgent")))
        daemon.client.send([0, 8, "promote", [{"id": 1}]], [0, 9, "cancel", [{"id": 2}]])
        replies = {reply[1]: reply[2] or reply[3] for reply in (daemon.client.receive() for _ in range(5))}
        self.assertEqual((replies[0]["source"], replies[1]["source"], replies[2]["code"]),
                         ("compiled", "compiled", "cancelled"))
        node.kill()

    def test_items_larger_than_a_payload_travel_once(self) -> None:
        broker = self.site.broker("max_payload: 65536")
        self.site.node(broker.url, "ash")
        module = padded(shader("specs"), 5 << 20)
        requests = [{**params, "stages": [{**params["stages"][0], "spirv": module}]} for params in variants(3)]
        with closing(Nats(broker.port)) as nats:
            for part in (requests[:2], requests[2:]):
                self.assert_runs(self.site.submitter(broker.url, "--require-farm"), part, "farm")
                self.assertEqual(nats.stream("MODULES")["last_seq"], 1 + -(-len(module) // (63 << 10)))

        daemon = self.site.submitter(broker.url, "--require-farm")
        long = request(stage={"spirv": shader_path("plain").with_name("farm_long.spv").read_bytes()})
        self.assertGreater(len(self.assert_runs(daemon, [long], "farm")[0]["binary"]), 65536)

    def test_the_store_keeps_to_its_size(self) -> None:
        broker = self.site.broker()
        self.site.node(broker.url, "ash")
        self.site.node(broker.url, "elm", "--farm-store-size", "1M")
        self.site.node(broker.url, "oak")
        daemon = self.site.submitter(broker.url, "--require-farm")
        for size in (200_000, 210_000, 220_000):
            self.assert_runs(daemon, [request(stage={"spirv": padded(shader("plain"), size)})], "farm")
        for first in range(0, 800, 200):
            self.assertEqual({result.get("source") for result in daemon.run(variants(200, first))}, {"farm"})
        status = daemon.status()
        for depot in (status["modules"], status["results"]):
            self.assertEqual(depot["capacity"], 1 << 19)
            self.assertIn(depot["bytes"], range(1 << 18, (1 << 19) + 1))
        self.assertLess(status["results"]["messages"], 800)

    def test_errors_are_the_same_as_without_a_farm(self) -> None:
        broker = self.site.broker()
        self.site.node(broker.url, "ash")
        requests = [request(stage={"spirv": b""}), request(stage={"spirv": shader("plain")[:200]}), variant(0),
                    request(stage={"entry": "absent"}), request(stages=3 * request()["stages"])]
        wanted = [reply.get("message") for reply in self.site.daemon().run(requests)]
        self.assertEqual(wanted.count(None), 1)
        for flags in (("--require-farm",), ()):
            replies = self.site.submitter(broker.url, *flags).run(requests)
            self.assertEqual([reply.get("message") for reply in replies], wanted)

    def test_two_versions_share_a_broker(self) -> None:
        def compiler_of(program: str) -> str:
            return str(re.findall(r"compiler (.*)\)", subprocess.check_output([program, "--version"], text=True))[0])

        old, other = compiler_of(DAEMON), self.site.folder / "shaderd"
        other.write_bytes(Path(DAEMON).read_bytes().replace(old[:16].encode(), b"0123456789abcdef"))
        other.chmod(0o755)
        new = compiler_of(str(other))
        self.assertNotEqual(old, new)

        broker = self.site.broker()
        old_node = self.site.node(broker.url, "ash")
        lenient = self.site.submitter(broker.url, program=str(other))
        strict = self.site.submitter(broker.url, "--require-farm", "--farm-timeout", "1s", program=str(other))
        self.assert_runs(lenient, variants(2), "compiled")
        self.assertIn(f"node ash has compiler {old} and this daemon has {new}", lenient.log)
        self.assert_fails(strict, variant(0), "internal", f"{new}; node ash has {old}")
        self.assertRegex(lenient.shaderctl("farm", "status"), rf"(?s)compiler +{new}.*ash +mismatch .* {old}")

        new_node = self.site.node(broker.url, "elm", program=str(other))
        wait_until(lambda: lenient.stats()["farm_nodes"] == 1)
        self.assert_runs(lenient, variants(40, 10), "farm")
        self.assert_runs(self.site.submitter(broker.url, "--require-farm"), variants(50, 10), "farm")
        self.assertEqual([node.stats()["compiles"] for node in (old_node, new_node)], [50, 40])


class Commands(FarmTest):
    def test_warm_status_and_purge(self) -> None:
        broker = self.site.broker()
        daemon = self.site.submitter(broker.url, "--require-farm")
        self.assertIn("There is no node.", daemon.shaderctl("farm", "status"))
        self.assertEqual(daemon.shaderctl("farm", "purge", "--node", "ash"), "removed 0\n")

        ash = self.site.node(broker.url, "ash")
        counts = {"total": 2, "compiled": 0, "cached": 0, "skipped": 0, "failed": 0}
        files = shader_path("plain"), shader_path("types")
        self.assertEqual(daemon.warm(*files), {**counts, "compiled": 2})
        self.assertEqual(self.site.submitter(broker.url).warm(*files), {**counts, "cached": 2})
        daemon.run(variants(70))
        ash.stop()

        elm = self.site.node(broker.url, "elm")
        keys = [result["key"].hex() for result in daemon.run(variants(3, 70))]
        self.assertEqual(daemon.shaderctl("farm", "purge", "--node", "ash"), "removed 72\n")
        for removed in (1, 0):
            self.assertEqual(json.loads(daemon.shaderctl("farm", "purge", "--json", "--key", keys[1])),
                             {"removed": removed})
        results = self.site.submitter(broker.url, "--require-farm").run(variants(4, 69))
        self.assertEqual([result["compile_us"] > 0 for result in results], [True, False, True, False])

        elm.control.pause_workers()
        daemon.submit([variant(99)])
        wait_until(lambda: elm.stats()["jobs"] == 1)
        status = json.loads(daemon.shaderctl("farm", "status", "--json"))
        self.assertEqual([(node["name"], node["state"], node["workers"]) for node in status["nodes"]],
                         [("elm", "ready", 1)])
        self.assertEqual(status["backlog"], [{"compiler": status["compiler"], "batches": 1}])
        self.assertEqual(status["results"]["messages"], 4)
        self.assertIn("backlog   1 batches for", daemon.shaderctl("farm", "status"))
        elm.kill()

    def test_the_unit_of_a_node_is_valid_and_hardened(self) -> None:
        subprocess.run(["cmake", "--install", BUILD, "--prefix", self.site.folder], check=True, capture_output=True)
        unit = self.site.folder / "lib/systemd/system/shaderd-node.service"
        for words in (["verify", "--man=no"], ["security", "--offline=true", "--threshold=20"]):
            done = subprocess.run(["systemd-analyze", *words, unit], capture_output=True, text=True, check=False)
            self.assertEqual((done.returncode, "shaderd" in done.stderr), (0, False), done.stdout + done.stderr)

    def test_wrong_usage_is_named(self) -> None:
        daemon = self.site.daemon()
        self.assertIn("has no farm", daemon.shaderctl("farm", "status", status=1))
        self.assertNotIn("farm", daemon.control.call("hello")["features"])
        for words, text in (("stats", "status or purge"), ("", "status or purge"), ("purge", "--node or --key"),
                            ("status --node a", "neither"), ("purge --key 12", "64 hexadecimal")):
            self.assertIn(text, daemon.shaderctl("farm", *words.split(), status=2))

        port = self.enterContext(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        url = f"nats://127.0.0.1:{port}"
        for flags, text in ((["--farm-node"], "needs --farm"), (["--require-farm"], "needs --farm"),
                            (["--farm", url.replace("nats", "http")], "nats://HOST"),
                            (["--farm", f"nats://me:secret@127.0.0.1:{port + 65536}"], "nats://HOST"),
                            (["--farm", url, "--farm-name", "a b"], "letters"),
                            (["--farm", url, "--farm-cert", DAEMON], "go together"),
                            (["--farm", url, "--farm-ca", str(self.site.folder / "absent")], "cannot read")):
            done = subprocess.run([DAEMON, "--listen", f"unix:{daemon.socket}", "--cache-size", "0", *flags],
                                  capture_output=True, text=True, check=False)
            self.assertEqual((done.returncode, text in done.stderr, "secret" in done.stderr), (2, True, False), flags)
