"""Requests that mean the same share a key, and no others do."""

import array
from typing import Any

from harness import (CAMERA, COLOUR, PICTURE, POSITION, STATE, Map, ServiceTest, layout, pair, pipeline, request,
                     shader, spec, vertex_input)


def with_specs(*specs: Map) -> Map:
    return request("specs", {"spec": list(specs)})


def byte_swapped(module: bytes) -> bytes:
    words = array.array("I", module)
    words.byteswap()
    return words.tobytes()


def compute_meanings() -> list[list[Map]]:
    module = shader("specs")
    return [
        [
            request("specs"),
            request("specs", {"wave": 32, "entry": "main", "spec": []}),
            request("specs", buffers="descriptor", emit="object", priority="urgent", cache=True),
            {"stages": [{"wave": 32, "spirv": module}], "target": "gfx1030"},
            request("specs", {"spirv": byte_swapped(module), "entry": "main"}),
            with_specs(spec(99, 5), spec(98, 5, "<Q")),
            with_specs(spec(0, 7), spec(1, 0), spec(2, -1, "<i"), spec(3, 1.5, "<f")),
        ],
        [with_specs(spec(0, 8), spec(2, 3)), with_specs(spec(2, 3), spec(1, 0), spec(0, 8))],
        [with_specs(spec(0, 3), spec(2, 8))],
        [with_specs(spec(0, 8))],
        [with_specs(spec(1, 1)), with_specs(spec(1, 2)), with_specs(spec(1, 1 << 31))],
        [with_specs(spec(3, 2, "<f")), request("specs", {"spirv": byte_swapped(module), "spec": [spec(3, 2, "<f")]})],
        [with_specs(spec(4, 1))],
        [with_specs(spec(4, 8))],
        [request("specs", {"wave": 64})],
        [request("specs", target=name) for name in ("gfx1033", "vangogh", "steamdeck")],
        [request("specs", target="gfx1100"), request("specs", target="navi31")],
        [request("specs", emit="asm")],
        [request("plain"), request("plain", {"stage": "compute"}, state={}),
         request("plain", state={key: STATE[key] for key in STATE if key != "sets"})],
        [request("plain", state=layout(CAMERA, {"binding": 1, "type": "storage_buffer"}))],
        [request("entries", {"entry": "first"})],
        [request("entries", {"entry": "second"})],
    ]


def stage_meanings() -> list[list[Map]]:
    vertex, fragment = {"spirv": shader("vertex")}, {"spirv": shader("fragment")}
    any_kind = {"spirv": shader("stages"), "entry": "main"}
    return [
        [
            pair(),
            pipeline(fragment, vertex, state={}),
            pipeline({**fragment, "stage": "fragment", "entry": "main"}, {**vertex, "stage": "vertex", "wave": 32}),
            pipeline({"spirv": byte_swapped(shader("fragment"))}, {**vertex, "spec": [spec(0, 1), spec(1, 1)]}),
            pair(state={"polygon_mode": "fill", "alpha_to_coverage": False, "dynamic": ["vertex_stride"]}),
            pair(state={"topology": "line_list", "dynamic": ["topology"]}),
        ],
        [pipeline({**vertex, "wave": 64}, fragment), pipeline(fragment, {**vertex, "wave": 64})],
        [pipeline(vertex, {**fragment, "wave": 64})],
        [pipeline({**vertex, "spec": [spec(0, 2)]}, fragment)],
        [pipeline(vertex, {**fragment, "spec": [spec(0, 2, "<f")]})],
        [pipeline(vertex), pipeline(vertex, state={"targets": STATE["targets"], "samples": 4, "dynamic": ["blend"]})],
        [pipeline(fragment), pipeline(fragment, state={**vertex_input(COLOUR), "dynamic": ["vertex_input"]}),
         pipeline(fragment, state={"topology": "line_list"})],
        *([pipeline({**any_kind, "stage": kind})] for kind in ("compute", "vertex", "fragment")),
    ]


def state_meanings() -> list[list[Map]]:
    def target(name: str, **fields: Any) -> Map:
        return {"targets": [{"format": name, **fields}]}

    def sampled(**sampler: Any) -> Map:
        return layout(CAMERA, {**PICTURE, "samplers": [sampler]})

    def fetched(**binding: Any) -> Map:
        return vertex_input(POSITION, COLOUR, bindings=[{"binding": 0, **binding}])

    extra = {"binding": 2, "type": "sampler"}
    other_set = {"set": 1, "bindings": [extra]}
    states: list[list[Map]] = [
        [layout(CAMERA, PICTURE, extra), layout(extra, {**PICTURE, "count": 1}, CAMERA)],
        [{"sets": [*layout(CAMERA, PICTURE)["sets"], other_set]},
         {"sets": [other_set, {"set": 2, "bindings": []}, *layout(CAMERA, PICTURE)["sets"]]}],
        [layout({**CAMERA, "count": 2}, PICTURE)],
        [layout({**CAMERA, "type": "uniform_buffer_dynamic"}, PICTURE)],
        [sampled(), sampled(mag_filter="nearest", max_lod=1000, lod_bias=0.0)],
        [sampled(mag_filter="linear")],
        [sampled(lod_bias=2), sampled(lod_bias=2.0)],
        [fetched(), fetched(stride=32, rate="vertex", divisor=1), vertex_input(COLOUR, {**POSITION, "offset": 0})],
        [fetched(rate="instance")],
        [fetched(rate="instance", divisor=3)],
        [vertex_input(POSITION, {**COLOUR, "offset": 16})],
        [vertex_input(POSITION, {**COLOUR, "format": "r8g8b8a8_snorm"})],
        [{"dynamic": ["vertex_input"]}, {**fetched(), "dynamic": ["vertex_stride", "vertex_input"]}],
        [{"topology": "triangle_list"}, {"topology": "triangle_fan", "polygon_mode": "line"}],
        [{"topology": "triangle_list", "polygon_mode": "point"},
         {"topology": "triangle_list", "dynamic": ["polygon_mode"]}],
        [{"topology": "line_list"}, {"topology": "line_strip"}],
        [{"topology": "point_list"}],
        [target("r8g8b8a8_unorm"), target("b8g8r8a8_srgb", write_mask=15), target("r16g16b16a16_sfloat"),
         {**target("r8g8b8a8_unorm", write_mask=1), "dynamic": ["write_mask"]}],
        [target("r8g8b8a8_unorm", write_mask=1)],
        [target("r16g16b16a16_unorm")],
        [target("r32_sfloat"), target("r32_sfloat", blend={"dst_color": "one"})],
        [target("r32_sfloat", blend={"src_color": "src_alpha"})],
        [{"targets": []}, target("undefined"), target("r8g8b8a8_unorm", write_mask=0)],
        [{"samples": 4, "min_sample_shading": 1}, {"samples": 4, "min_sample_shading": 0.5}],
    ]
    return [[pair(state=state) for state in ways] for ways in states]


def meanings() -> list[list[Map]]:
    """Each list holds ways to say one thing."""
    return compute_meanings() + stage_meanings() + state_meanings()


class Keys(ServiceTest):
    def test_each_meaning_has_one_key_and_compiles_once(self) -> None:
        client = self.start()
        keys, binaries = set(), set()
        for number, ways in enumerate(meanings()):
            first, *others = [client.compile(params) for params in ways]
            self.assertEqual(first["source"], "compiled", number)
            for way, other in enumerate(others, 1):
                self.assertEqual([other["source"], other["key"]], ["memory", first["key"]], (number, way))
            keys.add(first["key"])
            binaries.add(first["binary"])
        self.assertEqual([len(keys), len(binaries)], [len(meanings())] * 2)

    def test_each_way_would_compile_to_the_same_bytes(self) -> None:
        client = self.start()
        for number, ways in enumerate(meanings()):
            self.assertEqual(len({client.compile({**params, "cache": False})["binary"] for params in ways}), 1, number)

    def test_a_request_that_fails_does_not_hit_its_good_neighbour(self) -> None:
        client = self.start()
        for ways in meanings():
            client.compile(ways[0])
        for params in [
            request("specs", {"entry": "mai"}),
            request("specs", {"entry": "main2"}),
            request("specs", {"entry": ""}),
            request("entries"),
            with_specs(spec(0, 7, "<Q")),
            with_specs(spec(0, 7, "<H")),
            with_specs(spec(1, 0, "<B")),
            with_specs(spec(1, 1, "<B")),
            with_specs(spec(0, 7), spec(0, 7)),
            with_specs(spec(99, 1), spec(99, 2)),
        ]:
            with self.subTest({**params["stages"][0], "spirv": None}):
                self.assert_refused(client, params, "invalid_request")
        keys = [client.call("compile", request("specs", buffers=form))["key"] for form in ("descriptor", "pointer")]
        self.assertNotEqual(*keys)
        self.assert_refused(client, request("specs", {"spirv": shader("specs") + b"\0"}), "invalid_spirv")
