"""The inputs that the disk cache keeps, and warm --refresh."""

import contextlib
import hashlib
import os
import sqlite3
import struct
from collections.abc import Iterator

from harness import Map, by_digest, decompress, pair, pipeline, request, shader, spec, variant
from warming import DRAW_STATE, WarmTest, draw_request

FIRST_SCHEMA = """
    PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL;
    CREATE TABLE entries (key BLOB NOT NULL UNIQUE, used INTEGER NOT NULL, checksum INTEGER NOT NULL,
                          data BLOB NOT NULL);
    CREATE INDEX entries_by_use ON entries (used);"""


def padded(number: int, size: int) -> Map:
    """A request whose module has so many bytes of its own, which do not compress."""
    module, text = shader("plain"), hashlib.shake_128(bytes([number])).hexdigest(size).encode() + bytes(4)
    source_at = module.index(struct.pack("<2I", 3 << 16 | 3, 2))
    extension = struct.pack("<I", (1 + len(text) // 4) << 16 | 4) + text
    return request(stage={"spirv": module[:source_at] + extension + module[source_at:]})


class Refresh(WarmTest):
    @contextlib.contextmanager
    def database(self) -> Iterator[sqlite3.Connection]:
        with contextlib.closing(sqlite3.connect(self.cache / "cache-v1.sqlite", isolation_level=None)) as connection:
            yield connection

    def kept(self) -> list[int]:
        stats = self.client.call("cache", {"action": "stats"})
        return [stats["entries"], stats["recipes"], stats["modules"]]

    def test_after_an_upgrade_every_kind_of_request_is_a_hit_again(self) -> None:
        words = struct.unpack(f"<{len(shader('types')) // 4}I", shader("types"))
        requests = [
            variant(1), variant(2, target="navi31"), variant(1, buffers="pointer"), by_digest(variant(3)),
            request("specs", {"wave": 64, "spec": [spec(3, 0.5, "<f"), spec(1, 7)]}, priority="background"),
            request(stage={"spirv": struct.pack(f">{len(words)}I", *words)}),
            request("stages", {"entry": "main", "stage": "fragment"}),
            pair(), pipeline("fragment", "vertex", state=DRAW_STATE), draw_request(4, samples=4)]
        before = [self.client.compile(each) for each in requests]
        self.client.compile(variant(9, cache=False))
        self.assertEqual(self.kept(), [10, 10, 5])

        self.upgrade()
        self.assert_counts(self.warm("--refresh", "--target", "gfx1100"), compiled=1)
        self.assertEqual(self.assert_counts(self.warm("--refresh"), compiled=9, cached=1).errors, "")
        for each, old in zip(requests, before):
            new = self.client.compile(each)
            self.assertTrue(new["source"] != "compiled" and new["key"] != old["key"], each)
            self.assertEqual(new["binary"], old["binary"])
        self.assertEqual(self.kept(), [20, 20, 5])
        self.assert_counts(self.warm("--refresh"), cached=10)

    def test_recipes_come_in_pages(self) -> None:
        unused = [{"binding": 2 + i, "type": "sampled_image"} for i in range(300)]
        state = {"sets": [{"set": 0, "bindings": [{"binding": 0, "type": "storage_buffer"}, *unused]}]}
        for number in range(40):
            self.client.compile(variant(number, state=state))
        self.assertTrue(self.client.call("recipes")["more"])
        self.upgrade()
        self.assert_counts(self.warm("--refresh"), compiled=40)

    def test_inputs_count_against_the_cap_and_leave_with_their_last_entry(self) -> None:
        self.client = self.start("--cache-size", "512K")
        for number in range(60):
            self.client.compile(padded(number, 20_000))
        self.client.compile(padded(0, 120_000))
        entries, recipes, modules = self.kept()
        self.assertTrue(8 < entries < 25 and recipes == modules == entries - 1, self.kept())
        self.stop()
        self.assertLessEqual(sum(file.stat().st_size for file in self.cache.iterdir()), 512 << 10)

        self.upgrade("--cache-size", "512K")
        run = self.assert_counts(self.warm("--refresh"), compiled=recipes)
        self.assertIn("1 of the cache's entries came without inputs", run.errors)
        self.assert_hit(padded(59, 20_000))

    def test_a_cache_of_the_first_release_opens_whole_and_that_release_can_still_share_it(self) -> None:
        binaries = [self.client.compile(variant(i))["binary"] for i in range(20)]
        self.stop()
        with self.database() as database:
            rows = database.execute("SELECT * FROM entries").fetchall()
        os.unlink(self.cache / "cache-v1.sqlite")
        with self.database() as database:
            database.executescript(FIRST_SCHEMA)
            database.executemany("INSERT INTO entries VALUES (?, ?, ?, ?)", rows)

        self.client = self.start()
        for i, binary in enumerate(binaries):
            self.assertEqual([self.client.compile(variant(i))[key] for key in ("source", "binary")], ["disk", binary])
        keys = [self.client.compile(each)["key"] for each in (pair(), draw_request(1), request())]
        self.assertEqual(self.kept(), [23, 3, 3])
        self.assertIn("20 of the cache's entries", self.assert_counts(self.warm("--refresh"), cached=3).errors)

        with self.database() as database:
            database.execute("DELETE FROM entries WHERE key = ?", keys[:1])
            self.assertEqual(self.kept(), [22, 2, 3])
            row = database.execute("SELECT * FROM entries WHERE key = ?", keys[1:2]).fetchone()
            database.execute("REPLACE INTO entries VALUES (?, ?, ?, ?)", row)
            self.assertEqual(self.kept(), [22, 1, 1])

    def test_damaged_inputs_cost_only_their_pipelines_and_verify_drops_them(self) -> None:
        for each in variant(0), variant(1), request(), pair():
            self.client.compile(each)
        digest = hashlib.sha256(shader("plain")).digest()
        self.assertEqual(decompress(self.client.call("module", {"digest": digest})["frame"]), shader("plain"))
        with self.database() as database:
            database.execute("UPDATE modules SET data = substr(data, 2) WHERE digest = ?", [digest])
            database.execute("UPDATE recipes SET checksum = 0 WHERE entry = 1")

        self.upgrade()
        self.assertIn(digest.hex()[:16], self.assert_counts(self.warm("--refresh"), compiled=2, failed=1).errors)
        report = self.client.call("cache", {"action": "verify"})
        self.assertEqual([report[key] for key in ("entries", "damaged_entries", "damaged_inputs")], [6, 0, 1])
        self.assert_counts(self.warm("--refresh"), cached=2)

    def test_a_damaged_module_fails_one_refresh_and_is_then_stored_anew(self) -> None:
        self.client.compile(variant(0))
        self.assertEqual(self.kept(), [1, 1, 1])
        with self.database() as database:
            database.execute("UPDATE modules SET data = substr(data, 2)")
        self.upgrade()
        self.assert_counts(self.warm("--refresh"), failed=1)
        self.client.compile(variant(1))
        self.assert_counts(self.warm("--refresh"), cached=1)

    def test_a_listing_keeps_no_inputs_and_clear_removes_all(self) -> None:
        self.client.compile(request(emit="asm"))
        self.client.compile(variant(0))
        self.assertEqual(self.kept(), [2, 1, 1])
        self.client.call("cache", {"action": "clear"})
        self.assertEqual(self.kept(), [0, 0, 0])
        self.assert_counts(self.warm("--refresh"))

    def test_a_client_that_could_be_anyone_reads_no_inputs_and_mounts_nothing(self) -> None:
        self.start("--listen", "tcp:127.0.0.1:0").compile(request())
        port = self.port("listening on tcp")
        calls: dict[str, Map] = {"recipes": {}, "module": {"digest": hashlib.sha256(shader("plain")).digest()},
                                 "mount": {"path": str(self.log)}}
        for method, params in calls.items():
            self.assert_error(self.connect(("127.0.0.1", port)).exchange(method, params)[0], "invalid_request",
                              "own user, on a Unix socket")
        self.assertIn("own user", self.shaderctl("--server", f"tcp:127.0.0.1:{port}", "warm", "--refresh", status=1)[1])

    def test_it_takes_no_other_inputs(self) -> None:
        for words in ["a.spv"], ["--wave", "64"], ["--buffers", "pointer"]:
            self.assertIn("--refresh takes no", self.shaderctl("warm", "--refresh", *words, status=2)[1])
