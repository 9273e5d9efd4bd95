"""Nodes, brokers and lines that fail. A node with paused workers holds its batches, so faults come in mid-batch."""

import json
import random
import socket
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import msgpack

from farming import Daemon, FarmTest, variants
from harness import PATIENCE, request, resume, shader_path, variant, wait_until
from peers import Nats, Proxy

HASTY = "--farm-timeout", "1s"
SLOW = "--farm-timeout", "10m"  # longer than the tests' patience, so nothing is left to redelivery
COUNT = 150


class Midway(FarmTest):
    @contextmanager
    def warming(self, daemon: Daemon, victim: Daemon) -> Iterator[None]:
        """The body runs once the victim, the only node so far, has a batch. Then every result must be right."""
        manifest = self.site.folder / "pipelines.json"
        stages = [{"module": str(shader_path("specs")), "spec": {"0": 100 + number}} for number in range(COUNT)]
        manifest.write_text(json.dumps({"pipelines": [{"stages": [stage]} for stage in stages]}))
        self.paused = victim.control.pause_workers()
        with subprocess.Popen(daemon.command("warm", "--json", manifest), stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as warm:
            try:
                wait_until(lambda: victim.stats()["jobs"] > 0)
                yield
                output, errors = warm.communicate(timeout=PATIENCE)
            finally:
                warm.kill()

        counts = json.loads(output)
        self.assertEqual((warm.returncode, counts["total"], counts["compiled"] + counts["cached"]), (0, COUNT, COUNT),
                         errors)
        self.figures = daemon.stats()
        results = daemon.run(variants(COUNT))
        self.assertLessEqual({result["source"] for result in results}, {"memory", "disk"})
        self.assert_right(daemon, variants(COUNT), results, None)

    def test_a_killed_node_loses_nothing(self) -> None:
        broker = self.site.broker()
        victim, daemon = self.site.node(broker.url, "ash", *HASTY), self.site.submitter(broker.url, "--require-farm")
        with self.warming(daemon, victim):
            self.site.node(broker.url, "elm", *HASTY)
            victim.kill()
        self.assertEqual((self.figures["compiles"], self.figures["farm_compiles"]), (0, COUNT))

    def test_a_node_that_is_cut_off_loses_nothing_and_comes_back(self) -> None:
        broker = self.site.broker()
        proxy = self.enterContext(closing(Proxy(broker.port)))
        victim, daemon = self.site.node(proxy.url, "ash", *HASTY), self.site.submitter(broker.url, "--require-farm")
        with self.warming(daemon, victim):
            other = self.site.node(broker.url, "elm", *HASTY)
            proxy.cut()
            with suppress(ProcessLookupError):  # a node that has lost the broker ends its compiles
                resume(self.paused)
        self.assertEqual((self.figures["compiles"], other.stats()["compiles"] >= COUNT), (0, True))
        victim.await_log("lost the broker")
        proxy.mend()
        other.stop()
        self.assert_runs(daemon, variants(5, COUNT), "farm")

    def test_a_restarted_broker_loses_nothing(self) -> None:
        broker = self.site.broker()
        node, daemon = self.site.node(broker.url, "ash", *HASTY), self.site.submitter(broker.url, "--require-farm")
        with self.warming(daemon, node):
            broker.kill()
            broker.start()
        self.assertEqual(self.figures["compiles"], 0)
        self.assertIn("lost the broker", daemon.log)

    def test_without_the_broker_the_work_ends_here(self) -> None:
        broker = self.site.broker()
        node, daemon = self.site.node(broker.url, "ash"), self.site.submitter(broker.url)
        with self.warming(daemon, node):
            broker.kill()
        self.assertEqual((self.figures["compiles"], self.figures["farm_connected"]), (COUNT, 0))
        node.kill()

    def test_without_nodes_the_work_ends_here(self) -> None:
        broker = self.site.broker()
        node, daemon = self.site.node(broker.url, "ash", *HASTY), self.site.submitter(broker.url)
        with self.warming(daemon, node):
            node.kill()
        self.assertEqual((self.figures["compiles"], self.figures["farm_given_up"]), (COUNT, COUNT))
        self.assertRegex(daemon.log, "(?s)node ash has gone silent.*the farm has no node; compiling here")

    def test_a_node_drains(self) -> None:
        broker = self.site.broker()
        node = self.site.node(broker.url, "ash", *SLOW)
        daemon = self.site.submitter(broker.url, "--require-farm", *SLOW)
        with self.warming(daemon, node):
            held = node.stats()["jobs"]
            node.process.terminate()
            wait_until(lambda: daemon.status()["nodes"][0]["state"] == "draining")
            resume(self.paused)
            self.assertEqual(node.process.wait(PATIENCE), 0)
            self.site.node(broker.url, "elm", *SLOW)
        self.assertEqual([each["name"] for each in daemon.status()["nodes"]], ["elm"])
        self.assertGreaterEqual(daemon.control.call("farm", {"action": "purge", "node": "ash"})["removed"], held)

    def test_a_node_that_cannot_drain_hands_back(self) -> None:
        broker = self.site.broker()
        node = self.site.node(broker.url, "ash", *SLOW)
        daemon = self.site.submitter(broker.url, "--require-farm", *SLOW)
        with self.warming(daemon, node):
            self.site.node(broker.url, "elm", *SLOW)
            node.stop()
        self.assertEqual(self.figures["farm_compiles"], COUNT)


class Absence(FarmTest):
    def test_a_broker_that_is_not_there_yet(self) -> None:
        broker = self.site.broker()
        broker.kill()
        daemon = self.site.submitter(broker.url, "--farm-node", *HASTY)
        strict = self.site.submitter(broker.url, "--require-farm", "--farm-timeout", "200ms")
        self.assert_runs(daemon, variants(2), "compiled")
        self.assert_fails(strict, variant(0), "internal", f"cannot connect to the broker at {broker.url}.*require-farm")
        self.assertIn("cannot connect", daemon.shaderctl("farm", "status", status=1))

        broker.start()
        wait_until(lambda: strict.stats()["farm_connected"])
        wait_until(lambda: daemon.stats()["farm_nodes"])
        self.assert_runs(daemon, variants(2, 2), "farm")

    def test_a_broker_that_stalls_holds_nothing_up(self) -> None:
        """It greets, and then leaves the TLS handshake unanswered."""
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.settimeout(PATIENCE)
            url = f"tls://127.0.0.1:{listener.getsockname()[1]}"
            for timeout, attempts in (("200ms", 2), ("10m", 1)):
                daemon = self.site.submitter(url, "--farm-timeout", timeout)
                for _ in range(attempts):
                    with suppress(ConnectionError):  # on a busy machine, it has given up already
                        self.enterContext(listener.accept()[0]).sendall(b'INFO {"tls_required":true}\r\n')
                self.assert_runs(daemon, [variant(0, priority="urgent" if attempts == 1 else "background")], "compiled")
                daemon.stop()

    def test_a_broker_without_jetstream_is_named(self) -> None:
        node = self.site.submitter(self.site.broker("jetstream: disabled").url, "--farm-node", *HASTY)
        node.await_log("(?i)cannot set up the streams: .*JetStream")
        self.assert_runs(node, variants(1), "compiled")

    def test_what_the_broker_has_lost_is_sent_again(self) -> None:
        broker = self.site.broker()
        self.site.node(broker.url, "ash", "--module-cache-size", "0", *HASTY)
        daemon = self.site.submitter(broker.url, "--require-farm")
        nats = self.enterContext(closing(Nats(broker.port)))
        self.assert_runs(daemon, variants(2), "farm")
        nats.api("STREAM.PURGE.SHADERD_V1_MODULES")
        self.assert_runs(daemon, variants(40, 2), "farm")

        chunk = nats.api("STREAM.MSG.GET.SHADERD_V1_MODULES", seq=nats.stream("MODULES")["last_seq"] - 1)["message"]
        nats.request(chunk["subject"], bytes(shader_path("specs").stat().st_size))
        self.assert_runs(daemon, variants(2, 50), "farm")

        nats.api(f"CONSUMER.DELETE.SHADERD_V1_JOBS.{daemon.status()['compiler'].replace('.', '_')}")
        self.assert_runs(daemon, variants(2, 60), "farm")


class Poison(FarmTest):
    def test_a_job_that_keeps_being_lost_is_named_and_spares_its_batch(self) -> None:
        """The test takes the part of the nodes that a request brings down, while the real one has no room."""
        broker = self.site.broker()
        node, daemon = self.site.node(broker.url, "ash"), self.site.submitter(broker.url, "--require-farm")
        nats, compiler = self.enterContext(closing(Nats(broker.port))), daemon.status()["compiler"]
        poison = daemon.control.compile(variant(0, cache=False))["key"]
        filler = self.site.submitter(broker.url)

        def fill_node(first: int) -> list[int]:
            paused = node.control.pause_workers()
            for count in (1, 2):
                filler.submit([variant(first + count)])
                wait_until(lambda: node.stats()["jobs"] == count)
            return paused

        def lose_thrice() -> None:
            for _ in range(3):
                delivery = nats.pull(compiler)
                self.assertIn(poison, delivery.body)
                nats.publish(delivery.reply, b"-NAK")
            nats.flush()

        paused = fill_node(10)
        daemon.submit(variants(1))
        lose_thrice()
        resume(paused)
        self.assertRegex(daemon.collect()[0]["message"], f"job {poison.hex()} was lost by nodes 3 times")
        filler.collect()

        paused = fill_node(20)
        daemon.submit(variants(3))
        lose_thrice()
        resume(paused)
        self.assert_right(daemon, variants(3), daemon.collect(), "farm")
        wait_until(lambda: nats.stream("JOBS")["messages"] == 0)

    def test_a_job_that_ends_a_worker_is_named(self) -> None:
        broker = self.site.broker()
        node = self.site.node(broker.url, "ash", "--max-compile-time", "100ms")
        strict, lenient = self.site.submitter(broker.url, "--require-farm"), self.site.submitter(broker.url)
        node.control.pause_workers()
        self.assert_fails(strict, request(), "limit", "node ash: .*max-compile-time")
        wait_until(lambda: node.stats()["worker_pids"])
        node.control.pause_workers()
        key = self.assert_runs(lenient, [request()], "compiled")[0]["key"]
        self.assertIn(f"job {key.hex()} failed on node ash", lenient.log)

    def test_damaged_messages_harm_nobody(self) -> None:
        broker = self.site.broker()
        node, daemon = self.site.node(broker.url, "ash"), self.site.submitter(broker.url, "--require-farm")
        nats = self.enterContext(closing(Nats(broker.port)))
        for subject in ("job.*", "report.*", "heartbeat"):
            nats.subscribe(f"shaderd.v1.{subject}")
        nats.publish("shaderd.v1.roll")
        self.assert_runs(daemon, variants(2), "farm")
        nats.flush()
        samples = {message.subject: message.body for message in nats.messages}
        self.assertEqual(len(samples), 3)

        dice = random.Random(1)
        for subject, body in samples.items():
            for _ in range(100):
                at = dice.randrange(len(body))
                nats.publish(subject, dice.choice([body[:at], body[:at] + dice.randbytes(1) + body[at + 1:]]))
            for garbage in (b"", b"\xdd\xff\xff\xff\xff", b"\x91" * 1000, msgpack.packb({"requests": [1]})):
                nats.publish(subject, garbage)
        nats.publish("shaderd.v1.roll")
        nats.flush()
        wait_until(lambda: not daemon.status()["backlog"])
        self.assertIn("no batch", node.log)
        self.assert_runs(daemon, variants(2, 2), "farm")
        self.assert_runs(self.site.submitter(broker.url, "--require-farm"), variants(2), "farm")
