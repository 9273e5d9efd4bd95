"""Digests, priorities, promotion, cancellation, deadlines and back-pressure."""

import contextlib
import hashlib
import itertools
import os
import sqlite3
import struct

from harness import (Client, Map, ServiceTest, by_digest, decompress, pair, process_state, request, resume, shader,
                     variant, wait_until)


def submit(client: Client, *requests: Map, first_id: int = 0) -> None:
    client.send(*([0, i, "compile", [params]] for i, params in enumerate(requests, first_id)))


class Digests(ServiceTest):
    def test_a_digest_stands_for_a_module_that_the_daemon_has_seen(self) -> None:
        client = self.start()
        self.assert_refused(client, by_digest(variant(0)), "missing_module", "stage 0")
        first = client.compile(variant(0))
        self.assertEqual(self.connect().compile(by_digest(variant(0))), {**first, "source": "memory", "compile_us": 0})
        fresh = client.compile(by_digest(variant(1)))
        self.assertEqual([fresh["source"], fresh["binary"]],
                         ["compiled", client.compile(variant(1, cache=False))["binary"]])

    def test_stages_mix_digests_and_bytes_in_either_order_and_byte_order(self) -> None:
        client = self.start()
        key = client.compile(pair())["key"]
        vertex, fragment = pair()["stages"]
        words = len(fragment["spirv"]) // 4
        swapped = {"spirv": struct.pack(f">{words}I", *struct.unpack(f"<{words}I", fragment["spirv"]))}
        known_vertex = by_digest(pair())["stages"][0]
        for stages in [fragment, known_vertex], [swapped, vertex]:
            self.assertEqual(client.compile(request(stages=stages))["key"], key)
            self.assertEqual(client.compile(by_digest(request(stages=[stages[0], vertex])))["key"], key)

    def test_modules_age_out_and_an_uncached_request_leaves_none(self) -> None:
        client = self.start("--module-cache-size", "0")
        client.compile(request(cache=False))
        self.assert_refused(client, by_digest(request()), "missing_module")
        client.compile(request())
        client.compile(by_digest(request()))
        client.compile(variant(0))
        self.assert_refused(client, by_digest(request()), "missing_module")

    def test_a_bad_digest_is_named_and_digests_do_not_get_round_the_size_limit(self) -> None:
        client = self.start("--max-message-size", "16K")
        self.assert_refused(client, request(stages=[{"digest": b"short"}]), "invalid_request", "32 bytes")
        self.assert_refused(client, request(stage={"digest": bytes(32)}), "invalid_request", "both")
        self.assert_refused(client, request(stages=[{}]), "invalid_request", "lacks")
        client.compile(request())
        many = by_digest(request(stages=[{"spirv": shader("plain")}] * 100))
        self.assert_refused(client, many, "limit", "max-message-size")


class Priorities(ServiceTest):
    def start_with_background_paused(self) -> tuple[Client, int]:
        client = self.start("--workers", "1")
        client.compile(request(priority="background"))
        return client, client.pause_workers(slice(1, None))[0]

    def test_the_queue_goes_by_priority_and_a_request_can_be_promoted(self) -> None:
        client = self.start("--workers", "1")
        paused = client.pause_workers()
        priorities = ["normal", "normal", "normal", "urgent", "normal"]
        submit(client, *(variant(i, priority=name, cache=False) for i, name in enumerate(priorities)))
        self.assertEqual(client.call("promote", {"id": 2}), {"found": True})
        self.assertEqual(client.call("promote", {"id": 9}), {"found": False})
        self.assertEqual(self.connect().call("promote", {"id": 4}), {"found": False})
        resume(paused)
        self.assertEqual([client.receive()[1] for _ in priorities], [0, 3, 2, 1, 4])

    def test_only_background_work_runs_at_idle_priority(self) -> None:
        client, background = self.start_with_background_paused()
        self.assertEqual(os.sched_getscheduler(background), os.SCHED_IDLE)
        self.assertEqual(os.sched_getscheduler(client.call("stats")["worker_pids"][0]), os.sched_getscheduler(0))

    def test_an_urgent_request_does_not_wait_for_its_twin_in_the_background(self) -> None:
        client, background = self.start_with_background_paused()
        submit(client, *(variant(i, priority="background") for i in range(3)))
        wait_until(lambda: client.call("stats")["queued"] == 2)
        for number in 1, 0:  # one that is queued, and the one that runs
            binary = self.connect().compile(variant(number, priority="urgent"))["binary"]
            _, reply_id, _, result = client.receive()
            self.assertEqual([reply_id, result["binary"]], [number, binary])
        self.assertEqual(client.receive()[1], 2)  # the stuck worker made way
        self.assertEqual(process_state(background), "Z")

    def test_promotion_rescues_a_request_from_the_background(self) -> None:
        client, _ = self.start_with_background_paused()
        client.send([0, 1, "compile", [variant(0, priority="background", cache=False)]], [0, 2, "promote", [{"id": 1}]])
        self.assertEqual(client.receive(), [1, 2, None, {"found": True}])
        self.assertEqual(client.receive()[3]["source"], "compiled")

    def test_a_client_does_not_wait_for_all_of_anothers_requests(self) -> None:
        greedy, modest = self.start("--workers", "1"), self.connect()
        paused = greedy.pause_workers()
        submit(greedy, *(variant(i) for i in range(20)))
        wait_until(lambda: modest.call("stats")["queued"] == 19)
        submit(modest, variant(20))
        wait_until(lambda: modest.call("stats")["queued"] == 20)
        submit(greedy, variant(20), first_id=20)  # shows when it is done, among greedy's own
        greedy.call("stats")
        resume(paused)
        self.assertEqual([greedy.receive()[1] for _ in range(4)], [0, 1, 20, 2])

    def test_a_full_queue_turns_away_the_least_urgent_first(self) -> None:
        client = self.start("--workers", "1", "--max-queue-size", "64K")
        client.compile(request())
        client.compile(variant(0, priority="background"))
        paused = client.pause_workers()
        jobs = [0]
        for priority in "background", "normal", "urgent":
            submit(client, *(variant(i, priority=priority, cache=False) for i in range(50)))
            client.send([0, 99, "stats", []])
            while (reply := client.receive())[1] != 99:
                self.assert_error(reply[2], "busy", "max-queue-size")
            self.assertTrue(jobs[-1] < reply[3]["jobs"] < 50, (jobs, reply))
            jobs.append(reply[3]["jobs"])
        self.assertEqual(client.compile(request())["source"], "memory")  # a hit needs no room
        resume(paused)
        self.assertEqual([client.receive()[2] for _ in range(jobs[-1])], [None] * jobs[-1])


class Uncached(ServiceTest):
    def test_each_has_the_key_or_the_error_that_it_would_have_with_the_cache(self) -> None:
        client = self.start()
        requests = [variant(0), pair(state={"samples": 3}), variant(1), by_digest(variant(2)), pair()]
        cached = [client.exchange("compile", params) for params in requests]
        self.assertEqual([error is None for error, _ in cached], [True, False, True, True, True])
        submit(client, *({**params, "cache": False} for params in requests))
        replies = sorted(client.receive() for _ in requests)
        self.assertEqual([(error, result and result["key"]) for _, _, error, result in replies],
                         [(error, result and result["key"]) for error, result in cached])
        self.assertEqual(client.call("stats")["jobs"], 0)


class Batches(ServiceTest):
    def test_each_reply_of_a_batch_goes_to_its_own_request(self) -> None:
        client = self.start("--workers", "1")
        client.compile(request(priority="background"))
        paused = client.pause_workers(slice(1, None))
        requests = [variant(i, cache=False) for i in range(50)]
        submit(client, *({**params, "priority": "background"} for params in requests))
        wait_until(lambda: client.call("stats")["queued"] == len(requests) - 1)
        resume(paused)
        replies = [client.receive() for _ in requests]
        self.assertEqual([[reply[1], reply[3]["binary"]] for reply in replies],
                         [[i, client.compile(params)["binary"]] for i, params in enumerate(requests)])


class Packing(ServiceTest):
    def test_each_module_reaches_the_disk_under_its_own_digest_whoever_packs_it(self) -> None:
        client = self.start()
        modules: list[bytes] = []
        for priority, order, known in itertools.product(["background", "normal"], [1, -1], [None, 0, 1]):
            modules += [shader(name)[:8] + struct.pack("<I", len(modules)) + shader(name)[12:]
                        for name in ("vertex", "fragment")][::order]
            stages = [{"spirv": module} for module in modules[-2:]]
            if known is not None:
                client.compile(request(stages=[stages[known]], emit="asm"))  # which keeps no inputs
                stages[known] = by_digest(request(stages=stages))["stages"][known]
            result = client.compile(request(stages=stages, priority=priority))
            self.assertEqual(result["binary"], client.compile(pair(cache=False))["binary"])
        self.stop()
        with contextlib.closing(sqlite3.connect(self.cache / "cache-v1.sqlite")) as database:
            kept = {digest: decompress(frame) for digest, frame in database.execute("SELECT digest, data FROM modules")}
        self.assertEqual(kept, {hashlib.sha256(module).digest(): module for module in modules})


class GivingUp(ServiceTest):
    def test_cancelling_answers_at_once_and_frees_the_worker(self) -> None:
        client = self.start("--workers", "1", "--max-compile-time", "1h")
        client.pause_workers()
        submit(client, variant(0), variant(1))
        wait_until(lambda: client.call("stats")["queued"] == 1)
        for subject in 1, 0:
            client.send([0, 5, "cancel", [{"id": subject}]])
            _, reply_id, error, _ = client.receive()
            self.assertEqual([reply_id, error["code"]], [subject, "cancelled"])
            self.assertEqual(client.receive(), [1, 5, None, {"found": True}])
        self.assertEqual(client.call("cancel", {"id": 0}), {"found": False})
        self.assertEqual(client.compile(variant(1))["source"], "compiled")
        self.assert_error(client.exchange("cancel", {})[0], "invalid_request", '"id"')

    def test_one_who_gives_up_does_not_disturb_another_who_waits(self) -> None:
        first, second = self.start("--workers", "1"), self.connect()
        paused = first.pause_workers()
        for client in first, second:
            submit(client, variant(0), variant(1))
            wait_until(lambda: client.call("stats")["queued"] == 1)
        first.send([0, 5, "cancel", [{"id": 0}]])
        self.assert_error(first.receive()[2], "cancelled")
        first.socket.close()
        wait_until(lambda: second.call("stats")["connections"] == 1)
        resume(paused)
        self.assertEqual([second.receive()[1:3] for _ in range(2)], [[0, None], [1, None]])

    def test_a_deadline_drops_queued_work_and_lets_a_running_compile_reach_the_cache(self) -> None:
        client = self.start("--workers", "1", "--cache-size", "0")
        paused = client.pause_workers()
        submit(client, variant(0, deadline_ms=20), variant(1, deadline_ms=1))
        for _ in range(2):
            self.assert_error(client.receive()[2], "deadline")
        resume(paused)
        wait_until(lambda: client.call("stats")["jobs"] == 0)
        self.assertEqual(client.compile(variant(0, deadline_ms=0))["source"], "memory")
        self.assert_refused(client, variant(1, deadline_ms=0), "deadline")
        self.assertEqual(client.compile(variant(1, deadline_ms=2**64 - 1))["source"], "compiled")
        self.assert_refused(client, variant(1, deadline_ms=-1), "invalid_request", "deadline_ms")

    def test_a_client_that_vanishes_takes_its_queued_work_along(self) -> None:
        control, client = self.start("--workers", "1"), self.connect()
        control.pause_workers()
        submit(client, *(variant(i, cache=False) for i in range(10)))
        client.call("stats")
        client.socket.close()
        wait_until(lambda: control.call("stats")["jobs"] == 0)
        self.assertEqual(control.call("stats")["compiles"], 0)
