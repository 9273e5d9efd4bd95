"""Modules, folders and manifests, as people really keep them."""

import json
import os
import struct
from array import array

from harness import Map, request, shader, spec
from warming import DRAW_STATE, Game, WarmTest, draw_request, own_shader


def stage(name: str, **fields: object) -> Map:
    return {"module": f"sub dir/{name}.spv", **fields}


class Files(WarmTest):
    def test_a_module_gives_a_pipeline_for_each_entry_point(self) -> None:
        paths = [self.write(f"{name}.spv", shader(name)) for name in ("plain", "entries", "stages")]
        self.assert_counts(self.warm(*paths), compiled=6)
        self.assert_hit(request("plain"))
        self.assert_hit(request("entries", {"entry": "second"}))
        for kind in ("compute", "vertex", "fragment"):
            self.assert_hit(request("stages", {"entry": "main", "stage": kind}))

    def test_entry_points_are_found_however_long_the_head_is(self) -> None:
        words = array("I", shader("entries"))
        extension = struct.pack("<HH", 10, 8) + b"SPV_GOOGLE_decorate_string\0\0"
        paths = [self.write(f"{count}.spv", words[:7].tobytes() + extension * count + words[7:].tobytes())
                 for count in range(28, 34)]
        self.assert_counts(self.warm(*paths), compiled=2 * len(paths))

    def test_a_folder_gives_its_inputs_once_and_nothing_else(self) -> None:
        game = Game()
        game.draw(2)
        swapped = array("I", shader("specs"))
        swapped.byteswap()
        root = self.write("game/A B/é 影.SPV", shader("plain")).parents[1]
        self.write("game/deep/er/Capture.FoZ", game.pack())
        self.write("game/\udcff.spv/big-endian.spv", swapped.tobytes())
        self.write("game/list.Json", json.dumps({"pipelines": [{"stages": [{"module": "../beside/a.spv"}]}]}))
        self.write("beside/a.spv", shader("vertex"))
        (root / "outside").symlink_to(self.write("elsewhere/b.spv", shader("fragment")).parent)

        for name in ("notes.txt", "a.spv.bak", "._a.spv", "package.json", ".DS_Store"):
            self.write(f"game/{name}", '{"name": "stray"}')
        os.mkfifo(root / "pipe.spv")
        for name, goal in {"self": ".", "deep/up": "..", "above": "..", "loop.spv": "loop.spv", "gone.spv": "nowhere",
                           "again.spv": "A B/é 影.SPV", "A B/across": "../deep", "deep/back": "../A B"}.items():
            (root / name).symlink_to(goal)
        self.assert_counts(self.warm(root, f"{root}/", root / "deep"), compiled=5)

    def test_a_named_file_is_known_by_its_contents(self) -> None:
        game = Game()
        game.draw(2)
        manifest = json.dumps({"pipelines": [{"stages": [{"module": "a.bin", "wave": 64}]}]})
        self.assert_counts(self.warm(self.write("a.bin", shader("plain")), self.write("b", game.pack()),
                                     self.write("c.txt", manifest)), compiled=3)

    def test_each_bad_file_is_named_as_plain_text(self) -> None:
        os.mkfifo(self.folder / "pipe")
        run = self.warm(self.write("empty.spv", b""), self.write("source.spv", "#version 450"), self.folder / "pipe",
                        self.write("odd.spv", shader("plain")[:-1]), self.write("head.spv", shader("plain")[:20]),
                        self.write("notes", "hello"), self.folder / "\x1b[2J\n.spv",
                        self.write("ok.spv", shader("plain")),
                        self.write("geometry.spv", own_shader("geometry")), self.write("state.json", '{"sets": []}'))
        self.assert_counts(run, compiled=1, skipped=1, failed=8)
        self.assert_causes(run, "skipped", {"geometry.spv": '"geometry"'})
        self.assert_causes(run, "failed", {
            "empty.spv": "empty", "source.spv": "magic", "/pipe": "not a regular file", "odd.spv": "multiple of four",
            "head.spv": "no entry point", "notes": "not SPIR-V", r"\x1b[2J\x0a.spv": "No such file",
            "state.json": 'unknown key "sets"'})


class Manifests(WarmTest):
    def setUp(self) -> None:
        super().setUp()
        for name in ("vertex", "fragment", "specs", "entries"):
            self.write(f"sub dir/{name}.spv", shader(name))
        self.write("sub dir/geometry.spv", own_shader("geometry"))

    def test_a_manifest_gives_the_requests_that_it_describes(self) -> None:
        self.write("state.json", json.dumps(DRAW_STATE))
        constants = {"0": "0x10", "1": True, "2": -5, "3": 2, "77": 1}
        manifest = {"version": 1, "pipelines": [
            {"stages": [stage("vertex", spec={"0": 2}), stage("fragment")], "state": DRAW_STATE},
            {"stages": [stage("fragment"), stage("vertex", spec={"0": 3})], "state": "state.json"},
            {"stages": [stage("specs", spec=constants, wave=64)], "buffers": "pointer"},
            {"stages": [{"module": "sub dir\\entries.spv", "entry": "second", "stage": "compute"}]}]}
        self.assert_counts(self.warm(self.write("list.json", json.dumps(manifest))), compiled=4)
        self.assert_hit(draw_request(2))
        self.assert_hit(draw_request(3))
        self.assert_hit(request("specs",
                                {"wave": 64, "spec": [spec(0, 16), spec(1, 1), spec(2, -5, "<i"), spec(3, 2, "<f")]},
                                buffers="pointer"))
        self.assert_hit(request("entries", {"entry": "second"}))

    def test_any_editor_may_have_saved_it(self) -> None:
        self.write('é"]😀.spv', shader("specs"))
        text = json.dumps({"pipelines": [{"stages": [{"module": 'é"]😀.spv'}]}], "version": 1}, indent="\t",
                          ensure_ascii=False)
        marked = "\ufeff" + text.replace("\n", "\r\n") + "\r\n"
        forms = [text.encode(), marked.encode(), marked.encode("utf-16-le"), marked.encode("utf-16-be")]
        self.assert_counts(self.warm(*(self.write(f"{n}.json", form) for n, form in enumerate(forms))), compiled=1,
                           cached=3)

    def test_a_mistake_costs_its_own_pipeline_and_is_named_by_its_line(self) -> None:
        mistakes = {
            '{"stages": [],}': "line 2: string or '}' expected",
            json.dumps({"stages": []}): "one or two stages, not 0",
            json.dumps({"stages": [stage("specs")], "sate": {}}): 'unknown key "sate"',
            json.dumps({"stages": [stage("absent")]}): "absent.spv.*No such file",
            json.dumps({"stages": [stage("specs", spec={"0": -1})]}): "0=-1.*32-bit unsigned integer",
            json.dumps({"stages": [stage("specs", spec={"count": 1})]}): "not count=1",
            json.dumps({"stages": [stage("specs", wave=16)]}): "32 or 64",
            json.dumps({"stages": [stage("specs", stage="pixel")]}): '"pixel"',
            json.dumps({"stages": [stage("entries")]}): "entry point",
            json.dumps({"stages": [stage("specs")], "state": {"samples": "4"}}): "state.samples",
            json.dumps({"stages": [stage("specs")], "state": "/dev/zero"}): "not a file",
            "7": "must be a map",
        }
        rest = [json.dumps({"name": "water", "stages": [stage("vertex"), stage("fragment"), stage("geometry")]}),
                json.dumps({"stages": [stage("specs")]}), '{"stages": [']
        run = self.warm(self.write("list.json", '{"pipelines": [\n' + ",\n".join([*mistakes, *rest])))
        self.assert_counts(run, compiled=1, skipped=1, failed=len(mistakes) + 1)
        self.assert_causes(run, "skipped", {"water": "geometry"})
        for line, cause in enumerate(mistakes.values(), 2):
            self.assert_causes(run, "failed", {f"list.json:{line}": cause})
        self.assertIn(f"line {len(mistakes) + 4}: the value that starts here does not end", run.errors)

    def test_a_newer_manifest_is_refused(self) -> None:
        run = self.warm(self.write("list.json",
                                   json.dumps({"version": 2, "pipelines": [{"stages": [stage("specs")]}]})))
        self.assert_causes(self.assert_counts(run, failed=1), "failed", {"list.json": "version 2"})
