"""shaderctl why-miss."""

import json
from pathlib import Path
from typing import Any

from harness import CAMERA, COLOUR, PICTURE, POSITION, Map, layout, pair, pipeline, request, shader_path, spec
from harness import vertex_input
from warming import DISPATCH_STATE, DRAW_STATE, WarmTest

KERNEL = shader_path("specs")
PAIR = shader_path("vertex"), shader_path("fragment")


class WhyMiss(WarmTest):
    def ask(self, *words: str | Path, state: Map | None = None) -> list[str]:
        flags = [] if state is None else ["--state", str(self.write("state.json", json.dumps(state)))]
        return self.shaderctl("--server", f"unix:{self.socket}", "why-miss", *flags, *words)[0].splitlines()

    def fields(self, *words: str | Path, state: Map | None = None) -> list[str]:
        return [line.strip() for line in self.ask(*words, state=state)[1:]]

    def test_a_hit_and_unseen_modules_and_asking_changes_nothing(self) -> None:
        for _ in range(2):
            self.assertIn("never seen this module", self.ask(KERNEL)[0])
        self.client.compile(request("specs"))
        self.client.compile(request("vertex"))
        self.assertEqual(self.ask(KERNEL, "--spec", "0=7", "--target", "navi21"), ["hit: from the memory cache"])
        self.assertIn("never seen these modules together", self.ask(*PAIR)[0])
        self.client = self.start()
        self.assertEqual([self.ask(KERNEL) for _ in range(2)], [["hit: from the disk cache"]] * 2)

    def test_each_field_of_a_request_is_named_with_both_values(self) -> None:
        self.client.compile(request("specs", {"spec": [spec(0, 5)]}, state=DISPATCH_STATE))
        for flags, line in {
            "--spec=0=5 --target=navi31": 'target: "gfx1100" asked, "gfx1030" cached',
            "--spec=0=5 --wave=64": "stages[0].wave: 64 asked, 32 cached",
            "--spec=0=5 --buffers=pointer": 'buffers: "pointer" asked, "descriptor" cached',
            "--spec=0=6 --spec=3=1.5": "stages[0].spec[id=0]: 6 asked, 5 cached",
            "--entry=main --priority=urgent -o unused": "stages[0].spec[id=0]: its default asked, 5 cached",
            "--spec=0=5 --spec=1=true": "stages[0].spec[id=1]: true asked, its default cached",
            "--spec=0=5 --spec=2=-9": "stages[0].spec[id=2]: -9 asked, its default cached",
            "--spec=0=5 --spec=3=0.25": "stages[0].spec[id=3]: 0.25 asked, its default cached",
        }.items():
            self.assertEqual(self.fields(KERNEL, *flags.split()), [line])

    def test_state_is_named_by_its_path_and_only_where_it_changes_the_key(self) -> None:
        self.client.compile(pair(state=DRAW_STATE))
        harmless: Map = {**layout({**PICTURE, "count": 1}, CAMERA), "topology": "triangle_strip", "view_mask": 0,
                         **vertex_input(COLOUR, POSITION, bindings=[{"binding": 0, "stride": 64}]),
                         "targets": [{"format": "b8g8r8a8_srgb", "write_mask": 15}], "samples": 1}
        self.assertEqual(self.ask(*PAIR, state=harmless), ["hit: from the memory cache"])
        cases: list[tuple[Map, str]] = [
            ({"samples": 4}, "samples: 4 asked, 1 cached"),
            ({"targets": [{"format": "r32_sfloat"}]}, 'targets[0].format: "r32_sfloat" asked, "r8g8b8a8_unorm" cached'),
            (layout(PICTURE, {**CAMERA, "count": 2}), "sets[set=0].bindings[binding=0].count: 2 asked, none cached"),
            (layout(PICTURE, CAMERA, {**CAMERA, "binding": 7}),
             'sets[set=0].bindings[binding=7]: {"binding": 7, "type": "uniform_buffer"} asked, none cached'),
            (vertex_input({**COLOUR, "offset": 16}, POSITION),
             "vertex_input.attributes[location=1].offset: 16 asked, 12 cached"),
            ({"dynamic": ["vertex_input"]}, 'dynamic: ["vertex_input"] asked, none cached')]
        for change, line in cases:
            self.assertEqual(self.fields(*PAIR[::-1], state={**harmless, **change}), ["state." + line])
        self.assertEqual([line.partition(":")[0] for line in self.fields(*PAIR)],
                         ["state." + key for key in DRAW_STATE])

    def test_the_nearest_of_several_entries_is_chosen(self) -> None:
        def fragment(gain: float, **stage: Any) -> Map:
            return {**pair()["stages"][1], "spec": [spec(1, 1), spec(0, gain, "<f")], **stage}

        for target, stage in [("gfx1100", fragment(2)), ("gfx1030", fragment(1.5, wave=64)), ("gfx1100", fragment(3))]:
            self.client.compile(pipeline("vertex", stage, target=target))
        self.assertEqual(self.ask(*PAIR, "--spec=1=1"), [
            "miss: the nearest of 3 entries for these modules together differs in",
            "  stages[1].wave: 32 asked, 64 cached"])

    def test_another_compiler_is_named_and_bundles_are_searched(self) -> None:
        bundle, old = self.folder / "a.bundle", self.client.call("hello")["compiler"]
        self.shaderctl("--server", f"unix:{self.socket}", "bundle", "create", "--strip", KERNEL, "-o", bundle)
        self.start("--cache-size=0", f"--bundle={bundle}")
        self.assertEqual(self.ask(KERNEL), ["hit: from the bundle cache"])
        self.assertEqual(self.fields(KERNEL, "--wave=64"), ["stages[0].wave: 64 asked, 32 cached"])

        sound = bundle.read_bytes()
        bundle.write_bytes(sound.replace(b"\x28\xb5\x2f\xfd", b"junk"))
        self.assertEqual(self.ask(KERNEL), ["miss: its entry is known, but the code is damaged"])

        self.upgrade()
        new = self.client.call("hello")["compiler"]
        self.assertEqual(self.fields(KERNEL), [f'compiler: "{new}" asked, "{old}" cached'])

    def test_a_request_that_the_daemon_refuses_fails(self) -> None:
        words = "--server", f"unix:{self.socket}", "why-miss", "--target=gfx1", KERNEL
        self.assertIn("unknown target", self.shaderctl(*words, status=1)[1])
