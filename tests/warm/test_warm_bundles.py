"""shaderctl bundle, and daemons that mount bundles."""

import hashlib
import json
import os
import shutil
from pathlib import Path

import bundle_format
import foz
import msgpack
import zstandard
from bundle_format import CODE, COMPILER, MODULE, RECIPE
from harness import Map, request, shader, shader_path, wait_until
from warming import Game, WarmTest, dispatch_request, draw_request, own_shader

TARGETS = "gfx1030", "gfx1100"
FLAGS = [f"--target={target}" for target in TARGETS]
REQUESTS = [{**each, "target": target} for target in TARGETS
            for each in (request(), draw_request(1), draw_request(2), dispatch_request(3))]


class BundleTest(WarmTest):
    def setUp(self) -> None:
        super().setUp()
        game = Game()
        game.draw(1), game.draw(2), game.dispatch(3)
        self.inputs = [self.write("game.foz", foz.pack(game.entries.values())), shader_path("plain")]
        self.bundle = self.create("game.bundle", *FLAGS, *self.inputs)
        self.results = [self.client.compile(each) for each in REQUESTS]

    def control(self, *words: str | Path, status: int = 0) -> tuple[str, str]:
        return self.shaderctl("--server", f"unix:{self.socket}", "bundle", *words, status=status)

    def create(self, name: str, *words: str | Path) -> Path:
        self.control("create", *words, "-o", self.folder / name)
        return self.folder / name

    def merge(self, name: str, *words: str | Path) -> Path:
        self.control("merge", *words, "-o", self.folder / name)
        return self.folder / name

    def listing(self, path: Path) -> Map:
        return dict(json.loads(self.control("list", "--json", path)[0]))

    def start_empty(self, *flags: str) -> None:
        self.stop()
        shutil.rmtree(self.cache, ignore_errors=True)
        self.client = self.start(*flags)

    def sources(self) -> list[str]:
        """Whatever the source, the code must be right."""
        results = [self.client.compile(each) for each in REQUESTS]
        self.assertEqual([each["binary"] for each in results], [each["binary"] for each in self.results])
        return [each["source"] for each in results]


class Making(BundleTest):
    def test_the_bytes_depend_on_neither_order_names_repeats_nor_the_cache(self) -> None:
        self.start_empty("--cache-size", "0")
        copies = [self.write("b/ü ber.FOZ", self.inputs[0].read_bytes()), self.write("b/a.spv", shader("plain"))]
        halves = [self.create(target, "--target", target, *self.inputs) for target in TARGETS]
        for other in (self.create("1", "--target=navi31", FLAGS[0], *copies[::-1], "--no-cache"),
                      self.create("2", *FLAGS, self.folder / "b", *self.inputs),
                      self.create("3", *FLAGS, halves[0]),
                      self.merge("4", *halves), self.merge("5", halves[1], self.bundle, halves[0])):
            self.assertEqual(other.read_bytes(), self.bundle.read_bytes(), other.name)
        self.assertEqual(self.merge("6", "--strip", self.bundle).read_bytes(),
                         self.create("7", "--strip", *FLAGS, *self.inputs).read_bytes())

    def test_the_file_is_as_documented(self) -> None:
        records = bundle_format.unpack(self.bundle.read_bytes())
        self.assertEqual(bundle_format.pack(records), self.bundle.read_bytes())
        of_kind = [{name: data for kind, name, data in records if kind == wanted} for wanted in range(4)]
        identity = self.client.call("hello")["compiler"]
        self.assertEqual(of_kind[COMPILER], {hashlib.sha256(identity.encode()).digest(): identity.encode()})
        self.assertEqual(of_kind[CODE], {each["key"]: each["binary"] for each in self.results})

        modules = {name: zstandard.decompress(data) for name, data in of_kind[MODULE].items()}
        self.assertCountEqual(modules.values(), map(shader, ("plain", "specs", "vertex", "fragment")))
        for name, data in of_kind[RECIPE].items():
            recipe = msgpack.unpackb(data)
            digests = [stage.pop("digest") for stage in recipe["request"]["stages"]]
            for stage, digest in zip(recipe["request"]["stages"], digests):
                stage["spirv"] = modules[digest]
            self.assertEqual([name, recipe["compiler"], recipe["key"]], [
                bundle_format.recipe_name(data, digests), identity, self.client.compile(recipe["request"])["key"]])

    def test_list_shows_each_entry_and_that_identical_code_is_held_once(self) -> None:
        twin = self.write("twin.spv", shader("plain")[:8] + b"twin" + shader("plain")[12:])
        listing = self.listing(self.create("twins", twin, *self.inputs))
        self.assertEqual([listing[key] for key in ("results", "distinct_results", "modules")], [5, 4, 5])
        self.assertCountEqual([(each["key"], each["bytes"]) for each in self.listing(self.bundle)["entries"]],
                              [(each["key"].hex(), len(each["binary"])) for each in self.results])
        self.assertRegex(self.control("list", self.bundle)[0], self.results[5]["key"].hex()[:16] + ".*gfx1100.*vertex")

    def test_a_failed_pipeline_is_left_out_and_an_old_file_outlasts_a_failed_run(self) -> None:
        sound, output = self.bundle.read_bytes(), ("-o", self.folder / "out")
        bad, geometry = self.write("bad.spv", shader("plain")[:-8]), self.write("g.spv", own_shader("geometry"))
        self.control("create", *FLAGS, *self.inputs, bad, geometry, *output, status=1)
        cases: dict[str, list[str | Path]] = {"under --strict": ["--strict", geometry, self.inputs[1]],
                                              "would be empty": [geometry], "overwrite an input": [self.folder / "out"]}
        for cause, words in cases.items():
            self.assertIn(cause, self.control("create", *words, *output, status=1)[1])
        self.assertEqual((self.folder / "out").read_bytes(), sound)
        self.assertIn("cannot write", self.control("create", bad, "-o", self.folder / "no" / "out", status=1)[1])

    def test_verify_list_and_merge_name_what_is_wrong(self) -> None:
        sound = self.bundle.read_bytes()
        records, result = bundle_format.unpack(sound), self.results[0]
        others = [record for record in records if record[1] != result["key"]]
        self.assertIn("sound", self.control("verify", self.bundle)[0])
        for cause, contents in {
            "not a bundle": shader("plain"), "header is cut short": sound[:40], "cut short, to": sound[:-1],
            "header is damaged": sound[:30] + bytes(8) + sound[38:], "version 2": bundle_format.pack(records, 2),
            "index is damaged, in 1 of": sound[:128] + bytes(64) + sound[192:], "SHA-256": sound + b"x",
            f"result {result['key'].hex()}: it is damaged": sound.replace(result["binary"], result["binary"][::-1]),
            "cannot decompress": bundle_format.pack([*others, (CODE, result["key"], b"junk")]),
            "lacks its result": bundle_format.pack(others),
            "not MessagePack": bundle_format.pack([*records, (RECIPE, bytes(32), b"\xdd\xff\xff\xff\xff")]),
            "does not unpack": bundle_format.pack([*records, (MODULE, bytes(32), zstandard.compress(b"other"))]),
        }.items():
            path = self.write("bad", contents)
            self.assertIn(cause, self.control("verify", path, self.bundle, status=1)[1])
            self.assertIn(cause, self.control("merge", path, "-o", self.bundle, status=1)[1])
        self.assertIn("cut short", self.control("list", self.write("bad", sound[:3000]), status=1)[1])

        rival = self.write("rival", bundle_format.pack([*others, (CODE, result["key"], self.results[1]["binary"])]))
        self.assertIn("two different results", self.control("merge", rival, self.bundle, "-o", rival, status=1)[1])
        self.assertEqual(self.bundle.read_bytes(), sound)

    def test_wrong_usage(self) -> None:
        for line, cause in {"": "one of create", "make": "one of create", "create a": "needs -o OUT",
                            "create -o a": "needs a file", "create a -o -": "standard output", "merge a": "-o OUT",
                            "list a b": "unexpected", "list --strip a": "no option --strip"}.items():
            self.assertIn(cause, self.control(*line.split(), status=2)[1])


class Mounting(BundleTest):
    def test_flags_and_the_config_file_mount_bundles_whose_results_stay_off_the_disk(self) -> None:
        halves = [self.create(target, "--strip", "--target", target, *self.inputs) for target in TARGETS]
        config = self.write("shaderd.conf", "".join(f"bundle = {target}\n" for target in TARGETS))
        for flags in [f"--bundle={half}" for half in halves], ["--config", str(config), "--cache-size", "0"]:
            self.start_empty(*flags)
            self.assertEqual(self.client.call("get", {"key": self.results[0]["key"]})["source"], "bundle")
            self.assertEqual(self.sources(), ["memory"] + ["bundle"] * 7)
            self.assertEqual(self.client.compile(request(cache=False))["source"], "compiled")
            stats = self.client.call("stats")
            self.assertEqual([stats[key] for key in ("bundles", "bundle_hits", "hits", "compiles")], [2, 8, 9, 1])
            self.assertEqual(self.client.call("cache", {"action": "stats"})["entries"], 0)

    def test_damage_costs_only_the_results_that_it_touches(self) -> None:
        sound, binary = self.bundle.read_bytes(), self.results[2]["binary"]
        self.bundle.write_bytes(sound.replace(binary, binary[::-1])[:-10])
        os.mkfifo(self.folder / "fifo")
        self.start_empty("--memory-cache-size=0",
                         *(f"--bundle={self.folder / name}" for name in ("absent", "fifo", "game.foz", "game.bundle")))
        self.assertEqual(self.sources(), ["bundle"] * 2 + ["compiled"] + ["bundle"] * 5)
        self.assertRegex(self.log.read_text(), "(?s)absent: cannot read it.*fifo: it is not a regular file.*"
                         "foz: it is not a bundle.*mounted in part: it is cut short.*ignored a damaged result")
        self.client.call("cache", {"action": "stats"})  # after which memory holds nothing
        os.truncate(self.bundle, 0)
        self.assertEqual(self.sources().count("compiled"), 7)

    def test_a_mount_lasts_as_long_as_its_connection(self) -> None:
        self.start_empty("--memory-cache-size=0")
        game = self.connect()
        self.assert_error(game.exchange("mount", {"path": "game.bundle"})[0], "invalid_request", "absolute")
        self.assert_error(game.exchange("mount", {"path": str(self.inputs[0])})[0], "invalid_request", "not a bundle")
        for _ in range(64):
            self.assertEqual(game.call("mount", {"path": str(self.bundle)}), {"results": 8, "warning": ""})
        self.assert_error(game.exchange("mount", {"path": str(self.bundle)})[0], "limit", "64 bundles")
        self.assertEqual(self.sources(), ["bundle"] * 8)

        game.send(*[[0, 1, "mount", [{"path": str(self.bundle)}]]] * 20)
        game.socket.close()
        wait_until(lambda: self.client.call("stats")["connections"] == 1)
        self.assertEqual(self.sources(), ["compiled"] * 8)

    def test_another_compilers_bundle_is_recompiled_unless_it_is_stripped(self) -> None:
        stripped = self.merge("stripped", "--strip", self.bundle)
        self.upgrade("--cache-dir", str(self.folder / "new"), "--bundle", str(stripped))
        self.assertIn("another compiler, and has no inputs", self.log.read_text())
        self.assertIn("was stripped", self.assert_counts(self.warm(stripped), failed=4).errors)

        self.client.call("mount", {"path": str(self.bundle), "target": "navi31"})
        wait_until(lambda: "4 results are in the cache, and 0 could not" in self.log.read_text())
        self.assertEqual([source == "compiled" for source in self.sources()], [True] * 4 + [False] * 4)

        both = self.merge("both", self.bundle, self.create("again", *FLAGS, self.bundle))
        self.assertEqual([self.listing(both)[key] for key in ("results", "distinct_results")], [16, 8])
        self.upgrade("--cache-size=0", "--bundle", str(both))
        wait_until(lambda: "8 results are in the cache" in self.log.read_text())
        self.assertEqual(self.client.call("stats")["compiles"], 0)

    def test_recompiling_outlasts_a_full_queue_and_bad_inputs_and_yields_to_stopping(self) -> None:
        game = Game()
        for number in range(150):
            game.dispatch(number + 100)
        many = self.create("many", self.write("many.foz", foz.pack(game.entries.values())), self.inputs[1])
        lost = hashlib.sha256(shader("plain")).digest()
        records = [record for record in bundle_format.unpack(many.read_bytes()) if record[1] != lost]
        many.write_bytes(bundle_format.pack([*records, (RECIPE, bytes(32), b"junk")]))

        self.upgrade("--bundle", str(many), "--max-queue-size", "128K")
        self.upgrade("--bundle", str(many), "--max-queue-size", "128K")
        wait_until(lambda: "150 results are in the cache, and 2 could not" in self.log.read_text())
        self.assert_counts(self.warm(self.folder / "many.foz"), cached=150)
