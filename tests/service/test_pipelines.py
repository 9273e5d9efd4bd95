"""Vertex and fragment shaders and their state, from end to end: results, and each way to be refused."""

import functools
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import msgpack
from harness import (CAMERA, COLOUR, PICTURE, POSITION, STATE, Map, ServiceTest, decompress, layout, metadata, pair,
                     pipeline, request, shader, vertex_input)


@functools.cache
def glsl(stage: str, source: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        module = Path(folder, "module.spv")
        subprocess.run(["glslangValidator", "--quiet", "--target-env", "vulkan1.2", "--stdin", "-S", stage,
                        "-o", module], input=f"#version 460\n{source}\n", text=True, check=True)
        return module.read_bytes()


def fragment_with(declaration: str, value: str) -> Map:
    return {"spirv": glsl("frag", f"{declaration}; layout(location = 0) out vec4 o; void main() {{ o = {value}; }}")}


def waves(result: Map) -> dict[str, int]:
    (facts,) = metadata(result)["amdpal.pipelines"]
    return {name: stage[".wavefront_size"] for name, stage in facts[".hardware_stages"].items()}


class Results(ServiceTest):
    def test_an_object_has_the_stages_of_its_request_each_with_its_wave_size(self) -> None:
        wide = {"spirv": shader("fragment"), "wave": 64}
        client = self.start()
        for params, want in [
            (pipeline("vertex"), {".gs": 32}),
            (pipeline(wide), {".ps": 64}),
            (pipeline("vertex", wide), {".gs": 32, ".ps": 64}),
            (pipeline(wide, "vertex", state=STATE), {".gs": 32, ".ps": 64}),
        ]:
            with self.subTest(want):
                result = client.compile(params)
                self.assertEqual([metadata(result)["amdpal.version"], waves(result)], [[2, 6], want])
                self.assertIn(b"s_endpgm", decompress(client.compile({**params, "emit": "asm"})["binary"]))

    def test_stage_chooses_among_entry_points_of_one_name(self) -> None:
        unnamed: Map = {"spirv": shader("stages"), "entry": "main"}
        vertex, fragment, compute = ({**unnamed, "stage": kind} for kind in ("vertex", "fragment", "compute"))
        client = self.start()
        self.assertEqual(list(waves(client.compile(pipeline(vertex)))), [".gs"])
        self.assertEqual(list(waves(client.compile(pipeline(fragment)))), [".ps"])
        for stages in (fragment, vertex), (unnamed, unnamed), (unnamed, {"spirv": shader("vertex")}):
            self.assertEqual(sorted(waves(client.compile(pipeline(*stages)))), [".gs", ".ps"])
        for stage in compute, unnamed:
            self.assertIn("amdhsa.kernels", metadata(client.compile(pipeline(stage))))

    def test_pipelines_with_one_layout_have_the_same_tables(self) -> None:
        state = layout({**CAMERA, "type": "uniform_buffer_dynamic", "count": 3}, PICTURE)
        state["sets"].append({"set": 2, "bindings": [{"binding": 5, "type": "sampler", "samplers": [{}]}]})
        want = [
            {".set": 0, ".binding": 0, ".type": "uniform_buffer_dynamic", ".count": 3, ".offset": 0, ".stride": 16,
             ".dynamic_offset": 0},
            {".set": 0, ".binding": 1, ".type": "combined_image_sampler", ".count": 1, ".offset": 48, ".stride": 48},
            {".set": 2, ".binding": 5, ".type": "sampler", ".count": 1, ".offset": 0, ".stride": 16,
             ".immutable_samplers": True},
        ]
        client = self.start()
        for params in pair(), pipeline("vertex"), pipeline("fragment"), request("entries", {"entry": "first"}):
            self.assertEqual(metadata(client.compile({**params, "state": state}))["shaderd.bindings"], want)

    def test_a_fragment_input_that_nothing_feeds_is_no_error(self) -> None:
        result = self.start().compile(pipeline("vertex", fragment_with("layout(location = 9) in vec4 v", "v")))
        self.assertEqual(sorted(waves(result)), [".gs", ".ps"])

    def test_after_a_restart_they_come_from_disk(self) -> None:
        requests = [pipeline("vertex"), pipeline("fragment"), pair(), pair(state=STATE)]
        client = self.start()
        first = [client.compile(params) for params in requests]
        client = self.start()
        self.assertEqual([client.compile(params) for params in requests],
                         [{**result, "source": "disk", "compile_us": 0} for result in first])
        self.assertEqual(client.call("stats")["compiles"], 0)


class BadInput(ServiceTest):
    def assert_all_refused(self, code: str, cases: list[tuple[Map, str]]) -> None:
        """With good neighbours in the cache, so that a key which is too coarse shows as a hit."""
        client = self.start()
        for params in pipeline("vertex"), pipeline("fragment"), pair(), pair(state=STATE):
            client.compile(params)
        for number, (params, pattern) in enumerate(cases):
            with self.subTest(number=number, pattern=pattern):
                error = client.exchange("compile", params)[0]
                self.assert_error(error, code)
                self.assertRegex(error["message"], pattern)

    def test_a_stage_that_we_lack_is_named_alone_and_among_others(self) -> None:
        mesh, rays = (f"#extension GL_EXT_{name} : require\n" for name in ("mesh_shader", "ray_tracing"))
        cases = []
        for stage, head, body, pattern in [
            ("tesc", "layout(vertices = 3) out;", "", "Tessellation"),
            ("tese", "layout(triangles) in;", "", "Tessellation"),
            ("geom", "layout(points) in; layout(points, max_vertices = 1) out;", "", "Geometry"),
            ("task", mesh, "EmitMeshTasksEXT(1, 1, 1);", "Task|Mesh"),
            ("mesh", mesh + "layout(points, max_vertices = 1, max_primitives = 1) out;", "", "Mesh"),
            ("rgen", rays, "", "Ray"),
            ("rchit", rays, "", "ClosestHit|Ray"),
        ]:
            other = {"spirv": glsl(stage, f"{head} void main() {{ {body} }}")}
            cases += [(params, pattern) for params in [
                pipeline(other), pipeline("vertex", other), pipeline(other, "fragment", state=STATE),
                pipeline("vertex", other, "fragment"), pipeline("vertex", "fragment", other, other)]]
        cases += [(request(stage={"stage": kind}), kind) for kind in ("tessellation_control", "geometry", "miss")]
        self.assert_all_refused("unsupported", [*cases, (pair(state={"topology": "patch_list"}), "tessellation")])

    def test_stages_that_form_no_pipeline(self) -> None:
        self.assert_all_refused("invalid_request", [
            (pipeline("fragment", "fragment"), "vertex"),
            (pipeline("vertex", "vertex"), "fragment"),
            (pipeline("plain", "fragment"), "vertex"),
            (pipeline("vertex", "plain"), "fragment"),
            (pipeline("vertex", "fragment", "fragment"), "one or two"),
            (pipeline("vertex", "fragment", {"spirv": b""}), "one or two"),
            (request("vertex", {"stage": "fragment"}), "fragment"),
            (request("vertex", {"stage": "pixel"}), "compute, vertex, fragment"),
            (pipeline("vertex", fragment_with("layout(location = 1) flat in ivec2 v", "v.xyxy")), r"location 1\b"),
            (pipeline("vertex", fragment_with("layout(binding = 0) buffer B { vec4 v; }", "v")), r"binding 0\b"),
        ])

    def test_state_that_does_not_fit_the_shaders(self) -> None:
        array = fragment_with("layout(binding = 1) uniform sampler2D s[4]", "texture(s[3], vec2(0))")
        self.assert_all_refused("invalid_request", [
            (pair(state=layout(CAMERA)), r"binding 1\b"),
            (pair(state=layout(PICTURE)), r"binding 0\b"),
            (request("plain", state={"sets": []}), r"binding 1\b"),
            (pair(state=layout(CAMERA, {**PICTURE, "type": "storage_image"})), r"binding 1\b"),
            (pipeline(array, state=layout({**PICTURE, "count": 3})), r"binding 1\b"),
            (pair(state=vertex_input(POSITION)), r"location 1\b"),
            (pair(state=vertex_input(POSITION, {**COLOUR, "format": "r8g8b8a8_uint"})), r"location 1\b"),
        ])

    def test_state_that_makes_no_sense(self) -> None:
        self.assert_all_refused("invalid_request", [(pair(state=state), pattern) for state, pattern in [
            (layout(CAMERA, PICTURE, PICTURE), r"binding 1\b"),
            (layout({**CAMERA, "samplers": [{}]}, PICTURE), r"binding 0\b"),
            (vertex_input(POSITION, COLOUR, COLOUR), r"location 1\b"),
            (vertex_input(POSITION, {**COLOUR, "binding": 5}), r"binding 5\b"),
            (vertex_input(POSITION, COLOUR, bindings=[{"binding": 0}] * 2), r"binding 0\b"),
            ({"targets": [{"format": "r8_unorm", "write_mask": 16}]}, "mask"),
            ({"samples": 3}, "sample"),
            ({"min_sample_shading": 1.5}, "shading"),
        ]])

    def test_state_past_a_limit(self) -> None:
        self.assert_all_refused("limit", [(pair(state=state), pattern) for state, pattern in [
            (vertex_input(POSITION, COLOUR, {**COLOUR, "location": 32}), "location 32"),
            ({"targets": [{"format": "r8_unorm"}] * 9}, "9 targets"),
            (layout(CAMERA, {**PICTURE, "count": 2**32 - 1}), "set 0"),
        ]])

    def test_a_format_that_we_lack_is_named(self) -> None:
        self.assert_all_refused("unsupported", [(pair(state=state), pattern) for state, pattern in [
            ({"targets": [{"format": "bc7_srgb_block"}]}, r"state\.targets\[0\]\.format.*bc7_srgb_block"),
            (vertex_input(POSITION, {**COLOUR, "format": "d32_sfloat"}), r"attributes\[1\]\.format.*d32_sfloat"),
            ({"targets": [{"format": "\x1b[2J" * 500}]}, r"\\x1b\[2J"),
            ({"targets": [{"format": "r8g8b8_unorm"}]}, "target at location 0"),
            (vertex_input(POSITION, {**COLOUR, "format": "r8g8b8a8_srgb"}), "attribute at location 1"),
        ]])

    def test_malformed_state_is_named_by_its_path(self) -> None:
        unused = {"format": "undefined"}
        cases: list[tuple[Any, str]] = [
            (None, '"state" must be a map, not nil'),
            ({"target": []}, 'unknown key "target" in "state"'),
            ({"targets": {}}, '"state.targets" must be an array'),
            ({"targets": [unused, unused, {"format": 37}]}, '"state.targets[2].format" must be a string'),
            ({"targets": [unused, {}]}, '"state.targets[1]" lacks "format"'),
            ({"targets": [{"format": "r8_unorm\0"}]}, '"state.targets[0].format" holds a zero byte'),
            ({"targets": [{**unused, "write_mask": 271}]}, '"state.targets[0].write_mask" cannot be as large as 271'),
            ({"targets": [{**unused, "blend": False}]}, '"state.targets[0].blend" must be a map'),
            ({"targets": [{**unused, "blend": {"src_color": "ONE"}}]}, "zero, one, src_color"),
            ({"sets": [{"set": -1}]}, '"state.sets[0].set" must be an unsigned integer'),
            ({"sets": [{"set": 1}, {"set": 0}, {"set": 1}]}, "set 1 twice"),
            (layout({**CAMERA, "count": 1.0}), '"state.sets[0].bindings[0].count" must be an unsigned integer'),
            (layout({**CAMERA, "binding": 2**32}), '"state.sets[0].bindings[0].binding" cannot be as large'),
            (layout({**CAMERA, "type": "texture"}), 'bindings[0].type" cannot be "texture"'),
            (layout(CAMERA, {**PICTURE, "samplers": []}), 'bindings[1]" has a "count" of 1, but 0 "samplers"'),
            (layout({**PICTURE, "count": 2, "samplers": [{}]}), 'has a "count" of 2, but 1 "samplers"'),
            (layout({**PICTURE, "samplers": [{"max_lod": 1e39}]}), 'samplers[0].max_lod" must be a finite'),
            (vertex_input({"location": 0, "binding": 0}), '"state.vertex_input.attributes[0]" lacks "format"'),
            ({"min_sample_shading": float("nan")}, '"state.min_sample_shading" must be a finite'),
            ({"min_sample_shading": "1"}, '"state.min_sample_shading" must be a number'),
            ({"samples": 0}, '"state.samples" cannot be 0'),
            ({"alpha_to_coverage": 1}, '"state.alpha_to_coverage" must be a boolean'),
            ({"dynamic": ["blend", "viewport"]}, '"state.dynamic[1]" cannot be "viewport"'),
            ({"vertex_input": {1: 2}}, 'a key of "state.vertex_input" is an unsigned integer'),
        ]
        client = self.start()
        for state, text in cases:
            with self.subTest(text):
                self.assert_refused(client, pair(state=state), "invalid_request", text)

        message = msgpack.packb([0, 1, "compile", [pair(state={"samples": 1, "SAMPLES": 1})]])
        client.send(message.replace(b"SAMPLES", b"samples"))
        self.assert_error(client.receive()[2], "invalid_request", 'repeated key "samples" in "state"')

    def test_any_number_of_the_state_may_change_without_a_fault_of_ours(self) -> None:
        message = msgpack.packb([0, 1, "compile", [pair(state=STATE)]])
        client = self.start()
        for at in range(len(message) - len(msgpack.packb(STATE)), len(message)):
            # The bytes below the space are small integers or parts of a float, so the message keeps its length.
            for byte in b"\x00\x09\x7f\x80\x90\xc0\xff" if message[at] < ord(" ") else b"":
                client.send(message[:at] + bytes([byte]) + message[at + 1:])
                error = client.receive()[2]
                self.assertTrue(error is None or error["code"] in ("invalid_request", "unsupported", "limit"), error)
