"""What a hit and a warm compile do without. count_calls.c does the counting."""

import struct
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness import BUILD, STATE, Client, ServiceTest, by_digest, pair, request, variant

ROUNDS = 5


class Counts(NamedTuple):
    allocations: int
    sends: int
    page_faults: int


class Thrift(ServiceTest):
    def start_counting(self) -> Client:
        preload = f"LD_PRELOAD={BUILD / 'libcount-calls.so'}"
        return self.start("--workers", "1", wrapper=["env", preload, f"CALL_COUNTS={self.folder}"])

    def counts(self, pid: int) -> Counts:
        allocations, sends = struct.unpack("QQ", (self.folder / str(pid)).read_bytes())
        return Counts(allocations, sends, int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[7]))

    def cost(self, pid: int, action: Callable[[], object]) -> Counts:
        """The least of a few rounds, since the first is cold, and a long pause makes a daemon free its buffers."""
        rounds = []
        for _ in range(ROUNDS):
            before = self.counts(pid)
            action()
            rounds.append([now - then for now, then in zip(self.counts(pid), before)])
        return Counts(*(min(column) for column in zip(*rounds)))

    def test_pipelined_hits_of_every_kind_allocate_nothing_and_leave_in_one_write(self) -> None:
        client = self.start_counting()
        assert self.daemon
        compiles = [request(), variant(0), pair(state=STATE)]
        calls = [[0, 1, "get", [{"key": client.compile(params)["key"]}]] for params in compiles] * 4
        calls += [[0, 1, "compile", [params]] for params in [*compiles, *map(by_digest, compiles)]]
        client.call("cache", {"action": "stats"})

        def hit() -> None:
            client.send(*calls)
            self.assertEqual({client.receive()[3]["source"] for _ in calls}, {"memory"})

        self.assertEqual(self.cost(self.daemon.pid, hit), Counts(allocations=0, sends=1, page_faults=0))
        self.assertGreater(self.cost(self.daemon.pid, lambda: client.compile(request(cache=False))).allocations, 0)

    def test_a_warm_worker_neither_allocates_nor_faults(self) -> None:
        client = self.start_counting()
        compiles = [request(cache=False), variant(0, cache=False), pair(state=STATE, cache=False)]
        client.compile(compiles[0])
        (worker,) = client.call("stats")["worker_pids"]
        self.assertGreater(self.counts(worker).allocations, 0)
        cost = self.cost(worker, lambda: [client.compile(params) for params in compiles])
        self.assertEqual([cost.allocations, cost.page_faults], [0, 0])
