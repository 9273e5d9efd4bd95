"""The disk cache, across restarts and after damage."""

import json
import resource
import shutil
import signal
from collections.abc import Callable

from harness import Map, ServiceTest, request, variant, wait_until


class Storage(ServiceTest):
    def folder_bytes(self) -> int:
        return sum(file.stat().st_size for file in self.cache.iterdir())

    def test_after_a_restart_nothing_is_compiled_and_the_bytes_are_the_same(self) -> None:
        for by in signal.SIGTERM, signal.SIGINT, None:
            with self.subTest(by):
                shutil.rmtree(self.cache, ignore_errors=True)
                client = self.start()
                client.send(*([0, i, "compile", [variant(i)]] for i in range(50)))
                first = {reply[1]: reply[3] for reply in (client.receive() for _ in range(50))}
                if by is None:
                    client.call("stop")
                self.stop(by)

                client = self.start()
                self.assertEqual(client.call("get", {"key": first[0]["key"]})["source"], "disk")
                for i in range(1, 50):
                    self.assertEqual(client.compile(variant(i)), {**first[i], "source": "disk", "compile_us": 0})
                self.assertEqual(client.compile(variant(1))["source"], "memory")
                self.assertEqual(client.call("stats")["compiles"], 0)
                self.stop()

    def test_the_cap_holds_and_an_entry_in_use_survives_it(self) -> None:
        cap = 128 << 10
        client = self.start("--cache-size", "128K")
        written = count = 0
        while written < 4 * cap:
            written += len(client.compile(variant(count))["binary"])
            client.compile(variant(0))
            count += 1
        wait_until(lambda: client.call("stats")["cache_bytes"] <= cap)
        self.stop()
        self.assertLessEqual(self.folder_bytes(), cap)

        client = self.start("--cache-size", "128K")
        sources = [client.compile(variant(i))["source"] for i in (0, count - 1, 1)]
        self.assertEqual(sources, ["disk", "disk", "compiled"])

    def test_without_a_memory_tier_nothing_compiles_twice(self) -> None:
        client = self.start("--memory-cache-size", "0")
        for i in range(30):
            self.assertEqual(client.compile(variant(i))["binary"], client.compile(variant(i))["binary"])
        self.assertEqual(client.call("stats")["compiles"], 30)
        wait_until(lambda: client.call("stats")["memory_bytes"] == 0)

    def test_without_a_disk_tier_no_file_is_made(self) -> None:
        client = self.start("--cache-size", "0")
        self.assertEqual([client.compile(request())["source"] for _ in range(2)], ["compiled", "memory"])
        self.assertFalse(self.cache.exists())

    def test_a_damaged_cache_costs_one_compile(self) -> None:
        binary = self.start().compile(request())["binary"]
        damages: dict[str, Callable[[bytes], bytes]] = {
            "entry": lambda data: data.replace(binary[20:40], bytes(20)),
            "junk": lambda data: b"junk" * 5000,
            "cut": lambda data: data[:5000],
            "zeros": lambda data: data[:4096] + bytes(len(data) - 4096),
        }
        for name, damage in damages.items():
            with self.subTest(name):
                self.stop()
                (database,) = self.cache.iterdir()
                database.write_bytes(damage(database.read_bytes()))
                for source in "compiled", "disk":
                    result = self.start().compile(request())
                    self.assertEqual([result["source"], result["binary"]], [source, binary])

    def test_a_folder_that_cannot_be_made_leaves_the_memory_tier_and_a_message(self) -> None:
        self.cache.write_text("mine")
        client = self.start()
        self.assertEqual([client.compile(request())["source"] for _ in range(2)], ["compiled", "memory"])
        self.assertIn("Not a directory", self.log.read_text())
        self.assertEqual(self.cache.read_text(), "mine")

    def test_a_disk_that_takes_no_more_leaves_the_memory_tier_until_it_does(self) -> None:
        client = self.start()
        pid, unlimited = client.call("stats")["pid"], resource.getrlimit(resource.RLIMIT_FSIZE)
        client.compile(request())
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (1024, unlimited[1]))
        self.assertEqual([client.compile(variant(0))["source"] for _ in range(2)], ["compiled", "memory"])
        wait_until(lambda: "disk cache" in self.log.read_text())

        resource.prlimit(pid, resource.RLIMIT_FSIZE, unlimited)
        client.compile(variant(1))
        self.assertEqual(self.start().compile(variant(1))["source"], "disk")

    def test_a_second_warm_up_writes_what_the_disk_did_not_take(self) -> None:
        self.cache.write_text("in the way")
        client = self.start()
        client.compile(variant(0, priority="background"))
        client.compile(variant(1))
        self.assertEqual(client.call("cache", {"action": "stats"})["writable"], 0)

        self.cache.unlink()
        self.assertEqual([client.compile(variant(i, priority="background"))["source"] for i in (0, 1)], ["memory"] * 2)
        report = client.call("cache", {"action": "stats"})
        self.assertEqual([report[key] for key in ("writable", "entries", "recipes", "memory_entries")], [1, 2, 2, 1])

    def test_a_folder_that_is_deleted_comes_back(self) -> None:
        client = self.start()
        client.compile(request())
        self.cache.rename(self.folder / "elsewhere")
        client.compile(variant(0))
        self.assertEqual(self.start().compile(variant(0))["source"], "disk")

    def test_a_warm_up_leaves_memory_to_the_foreground(self) -> None:
        client = self.start()
        client.compile(request())
        for source in "compiled", "disk":
            self.assertEqual({client.compile(variant(i, priority="background"))["source"] for i in range(5)}, {source})
            self.assertEqual([client.call("cache", {"action": "stats"})[key] for key in ("entries", "memory_entries")],
                             [6, 1])


class Chores(ServiceTest):
    def chore(self, action: str, status: int = 0) -> Map:
        output, _ = self.shaderctl("--server", f"unix:{self.socket}", "cache", action, "--json", status=status)
        return dict(json.loads(output))

    def test_stats_count_and_clear_empties_both_tiers(self) -> None:
        self.cache = self.folder / 'a "cache\\'
        client = self.start()
        for i in range(3):
            client.compile(variant(i))
        (self.cache / "notes").write_text("mine")
        stats = self.chore("stats")
        self.assertEqual([stats[key] for key in ("folder", "entries", "capacity")], [str(self.cache), 3, 1 << 30])
        self.assertEqual([self.chore("clear")[key] for key in ("entries", "memory_entries")], [0, 0])
        self.assertEqual(client.compile(variant(0))["source"], "compiled")
        self.assertEqual((self.cache / "notes").read_text(), "mine")
        self.assertEqual(self.start().compile(variant(0))["source"], "disk")

        self.start("--cache-size", "0").compile(request())
        self.assertEqual([self.chore(action)["memory_entries"] for action in ("verify", "clear")], [1, 0])

    def test_verify_finds_and_drops_what_no_request_has_met(self) -> None:
        client = self.start()
        binary = [client.compile(variant(i))["binary"] for i in range(20)][0]
        self.stop()
        (database,) = self.cache.iterdir()
        sound = database.read_bytes()
        for damaged, found in [(sound.replace(binary, binary[:-1] + bytes([binary[-1] ^ 1])), [19, 1, 0]),
                               (sound[:-4096] + bytes(4096), [0, 0, 1])]:
            self.stop()
            database.write_bytes(damaged)
            self.start()
            report = self.chore("verify", status=1)
            self.assertEqual([report[key] for key in ("entries", "damaged_entries", "replaced_database")], found)
            self.assertEqual(self.chore("verify")["entries"], found[0])
