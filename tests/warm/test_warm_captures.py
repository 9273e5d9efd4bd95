"""A captured pipeline and the request that an engine would write for it have one key."""

import base64
import struct

import foz
from harness import CAMERA, COLOUR, PICTURE, POSITION, Map, layout, pipeline, request, shader, spec, vertex_input
from warming import DISPATCH_STATE, DRAW_STATE, Game, WarmTest, dispatch_request, draw_request, own_shader, vertex_stage

UNUSED = 0xffffffff


def target(name: str = "r8g8b8a8_unorm", **fields: object) -> Map:
    return {"targets": [{"format": name, **fields}]}


def state_cases(game: Game) -> list[tuple[Map, Map]]:
    """A change to the capture, and the same change to the request. Each also changes the key."""
    instanced = {"binding": 0, "rate": "instance", "divisor": 3}
    divisors = {"sType": 1000190001, "vertexBindingDivisors": [{"binding": 0, "divisor": 3}]}
    sampler = game.sampler(magFilter=1, mipmapMode=1, addressModeV=3, addressModeW=4, borderColor=4, compareEnable=1,
                           compareOp=3, anisotropyEnable=1, maxAnisotropy=8.0, mipLodBias=-1.5, minLod=1.0, maxLod=4.0)
    named = {"mag_filter": "linear", "mipmap_mode": "linear", "address_v": "clamp_to_border",
             "compare_op": "less_or_equal", "address_w": "mirror_clamp_to_edge", "border_color": "float_opaque_white",
             "max_anisotropy": 8,
             "lod_bias": -1.5, "min_lod": 1, "max_lod": 4}
    ignored = game.sampler(compareOp=77, maxAnisotropy=16.0, borderColor=1000287003)
    two_subpasses = game.render_pass([foz.RGBA8, foz.RGBA32_FLOAT], [0], [1, UNUSED])
    multiview = game.render_pass([foz.RGBA8], [0], pNext=[{"sType": 1000053000, "viewMasks": [3]}])
    return [
        ({"vertexInputState": foz.vertex_input(foz.RG32_FLOAT, foz.RGBA8)},
         vertex_input({**POSITION, "format": "r32g32_sfloat"}, COLOUR)),
        ({"vertexInputState": foz.vertex_input(foz.RGB32_FLOAT, foz.RGBA8, rate=1, pNext=[divisors])},
         vertex_input(POSITION, COLOUR, bindings=[instanced])),
        ({"inputAssemblyState": {"topology": 0}}, {"topology": "point_list"}),
        ({"rasterizationState": foz.rasterization(polygonMode=2)}, {"polygon_mode": "point"}),
        ({"pNext": [foz.rendering(foz.RGBA16_UNORM)]}, target("r16g16b16a16_unorm")),
        ({"pNext": [foz.rendering(0)]}, target("undefined")),
        ({"pNext": None, "colorBlendState": None}, {"targets": []}),
        ({"renderPass": two_subpasses, "subpass": 1}, target("r32g32b32a32_sfloat")),
        ({"renderPass": multiview}, {"view_mask": 3}),
        ({"renderPass": game.render_pass([foz.RGBA8], [0], view_mask=3)}, {"view_mask": 3}),
        ({"pNext": [foz.rendering(foz.RGBA8, view_mask=3)]}, {"view_mask": 3}),
        ({"colorBlendState": foz.blend(colorWriteMask=3)}, target(write_mask=3)),
        ({"colorBlendState": foz.blend([{"sType": 1000381001, "colorWriteEnables": [0]}])}, target(write_mask=0)),
        ({"colorBlendState": foz.blend(colorWriteMask=1, blendEnable=1, dstColorBlendFactor=7)},
         target(write_mask=1, blend={"dst_color": "one_minus_src_alpha"})),
        ({"multisampleState": foz.multisample(rasterizationSamples=4)}, {"samples": 4}),
        ({"multisampleState": foz.multisample(rasterizationSamples=4, sampleShadingEnable=1, minSampleShading=0.5)},
         {"samples": 4, "min_sample_shading": 0.5}),
        ({"multisampleState": foz.multisample(rasterizationSamples=4, minSampleShading=1.0)}, {"samples": 4}),
        ({"multisampleState": foz.multisample(alphaToCoverageEnable=1), "colorBlendState": foz.blend(colorWriteMask=3)},
         {"alpha_to_coverage": True, **target(write_mask=3)}),
        ({"multisampleState": foz.multisample(pNext=[{"sType": 1000143002, "sampleLocationsEnable": 1}])},
         {"dynamic": ["sample_locations"]}),
        ({"dynamicState": foz.dynamic(1000352000), "vertexInputState": None}, {"dynamic": ["vertex_input"]}),
        ({"dynamicState": foz.dynamic(1000267002, 1000267005)}, {"dynamic": ["topology", "vertex_stride"]}),
        ({"dynamicState": foz.dynamic(1000455004), "rasterizationState": foz.rasterization(polygonMode=99)},
         {"dynamic": ["polygon_mode"]}),
        ({"dynamicState": foz.dynamic(1000455005), "multisampleState": foz.multisample(rasterizationSamples=0)},
         {"dynamic": ["samples"]}),
        ({"dynamicState": foz.dynamic(1000455007), "colorBlendState": foz.blend(colorWriteMask=3)},
         {"dynamic": ["alpha_to_coverage"], **target(write_mask=3)}),
        ({"dynamicState": foz.dynamic(1000455010, 1000455011, 1000455012),
          "colorBlendState": foz.blend(colorWriteMask=0)},
         {"dynamic": ["blend", "write_mask"]}),
        ({"layout": game.picture_layout(count=2)}, layout(CAMERA, {**PICTURE, "count": 2})),
        ({"layout": game.picture_layout(immutableSamplers=[sampler])},
         layout(CAMERA, {**PICTURE, "samplers": [named]})),
        ({"layout": game.picture_layout(immutableSamplers=[ignored])}, layout(CAMERA, {**PICTURE, "samplers": [{}]})),
    ]


class Captures(WarmTest):
    def test_a_capture_warms_each_target_once(self) -> None:
        game = Game()
        game.draw(2)
        game.dispatch(3)
        words = ("--target", "gfx1100", "--target", "navi21", "--target=gfx1030", self.write("game.foz", game.pack()))
        self.assert_counts(self.warm(*words), compiled=4)
        self.assert_counts(self.warm(*words), cached=4)
        for name in ("gfx1030", "gfx1100"):
            self.assert_hit({**draw_request(2), "target": name})
            self.assert_hit({**dispatch_request(3), "target": name})
        self.assertEqual(self.client.call("stats")["compiles"], 4)

    def test_a_request_without_state_hits_where_the_captured_layout_is_the_modules_own(self) -> None:
        game = Game()
        game.dispatch(1)
        game.dispatch_layout = game.layout([foz.binding(0, foz.STORAGE_BUFFER), foz.binding(1, foz.UNIFORM_BUFFER)])
        game.dispatch(2)
        self.assert_counts(self.warm(self.write("game.foz", foz.pack(game.entries.values()))), compiled=2)
        self.assert_hit(request("specs", {"spec": [spec(0, 1)]}))
        self.assert_miss(request("specs", {"spec": [spec(0, 2)]}))

    def test_each_part_of_the_state_reaches_the_key(self) -> None:
        game = Game()
        cases = state_cases(game)
        for number, (captured, _) in enumerate(cases):
            game.draw(number, **captured)
        self.assert_counts(self.warm(self.write("game.foz", game.pack())), compiled=len(cases))
        for number, (captured, state) in enumerate(cases):
            with self.subTest(captured):
                self.assert_hit(draw_request(number, **state))
                self.assert_miss(draw_request(number))

    def test_a_required_subgroup_size_wins_over_the_flag(self) -> None:
        game = Game()
        game.dispatch(1)
        game.dispatch(2, pNext=[{"sType": 1000225001, "requiredSubgroupSize": 32}])
        self.assert_counts(self.warm("--wave", "64", "--buffers", "pointer", self.write("a.foz", game.pack())),
                           compiled=2)
        self.assert_hit({**dispatch_request(1, wave=64), "buffers": "pointer"})
        self.assert_hit({**dispatch_request(2, wave=32), "buffers": "pointer"})

    def test_constants_are_cut_out_of_their_data(self) -> None:
        game = Game()
        constants = (99, bytes(13)), (3, struct.pack("<f", 0.25)), (98, b""), (1, struct.pack("<I", 5))
        module = game.add(foz.MODULE,
                          {"codeSize": len(shader("specs")), "code": base64.b64encode(shader("specs")).decode()})
        game.compute(game.dispatch_layout, foz.stage(foz.COMPUTE_BIT, module, *constants))
        self.assert_counts(self.warm(self.write("a.foz", game.pack())), compiled=1)
        self.assert_hit(request("specs", {"spec": [spec(1, 1), spec(3, 0.25, "<f")]}, state=DISPATCH_STATE))

    def test_a_pipeline_that_draws_no_pixels_is_its_vertex_shader(self) -> None:
        game = Game()
        discards = foz.rasterization(rasterizerDiscardEnable=1)
        game.draw(2, stages=game.stages(2)[:1])
        game.draw(3, rasterizationState=discards, multisampleState=None, colorBlendState=None)
        game.draw(4, rasterizationState=discards, dynamicState=foz.dynamic(1000377001))
        self.assert_counts(self.warm(self.write("a.foz", game.pack())), compiled=3)
        self.assert_hit(pipeline(vertex_stage(2), state=DRAW_STATE))
        self.assert_hit(pipeline(vertex_stage(3), state=DRAW_STATE))
        self.assert_hit(draw_request(4))

    def test_libraries_are_warmed_alone_and_linked(self) -> None:
        game = Game()
        game.graphics(layout=game.draw_layout, stages=[], pNext=[foz.libraries(*game.four_libraries(2))])
        self.assert_counts(self.warm(self.write("a.foz", game.pack())), compiled=3)
        self.assert_hit(pipeline(vertex_stage(2), state={**layout(CAMERA, PICTURE), "dynamic": ["vertex_input"]}))
        self.assert_hit(pipeline("fragment", state={**layout(CAMERA, PICTURE), "samples": 1}))
        self.assert_hit(draw_request(2))

    def test_a_linked_pipeline_takes_each_part_from_its_owner(self) -> None:
        game = Game()
        inputs, vertex, fragment, _ = game.four_libraries(2)
        shaders = game.graphics(pNext=[{"sType": 1000470005, "flags": 1 << 40 | foz.LIBRARY_FLAG},
                                       foz.libraries(vertex, fragment)])
        # Vertex input is not this library's to make dynamic.
        output = game.library(foz.OUTPUT_PART, foz.rendering(foz.RGBA32_FLOAT), colorBlendState=foz.blend(),
                              dynamicState=foz.dynamic(1000455010, 1000352000))
        game.graphics(pNext=[foz.libraries(output, shaders, inputs)])
        self.assert_counts(self.warm(self.write("a.foz", game.pack())), compiled=4)
        self.assert_hit(draw_request(2, vertex_input=None, topology=None, targets=None, dynamic=["vertex_input"]))
        self.assert_hit(draw_request(2, **target("r32g32b32a32_sfloat"), dynamic=["blend"]))

    def test_a_set_keeps_its_number_after_a_null_one(self) -> None:
        game = Game()
        sets = game.layout([foz.binding(0, foz.STORAGE_BUFFER), foz.binding(1, 1000150000, 0)], None,
                           [foz.binding(5, foz.UNIFORM_BUFFER)])
        game.compute(sets, foz.stage(foz.COMPUTE_BIT, game.kernel))
        self.assert_counts(self.warm(self.write("a.foz", game.pack())), compiled=1)
        third = {"set": 2, "bindings": [{"binding": 5, "type": "uniform_buffer"}]}
        self.assert_hit(request("specs", state={"sets": [*DISPATCH_STATE["sets"], third]}))

    def test_archives_form_one_set_in_any_order(self) -> None:
        game = Game()
        draws = [game.entries.pop(game.draw(number)) for number in range(40)]
        paths = [self.write(f"{n}.foz", foz.pack([draw, draws[0]])) for n, draw in enumerate(draws)]
        log = foz.pack([foz.Entry(foz.GRAPHICS, "1" * 16, b"").pack(compress=False),
                        foz.Entry(foz.COMPUTE, "1" * 16, struct.pack("<q", 1 << 31)).pack(compress=False),
                        foz.Entry(foz.LINK, "1" * 16, b"{}"), foz.Entry(0xabcdef, "1" * 16, b"a driver's own")])
        rest = self.write("rest.foz", foz.pack(reversed(game.entries.values())))
        self.assert_counts(self.warm(*paths, self.write("log.foz", log), rest), compiled=40)

    def test_what_we_lack_is_skipped_by_name_and_fails_when_strict(self) -> None:
        game = Game()
        geometry = foz.stage(foz.GEOMETRY_BIT, game.module(own_shader("geometry")))
        reducing = game.sampler(pNext=[{"sType": 1000130001, "reductionMode": 1}])
        causes = {
            game.draw(0, stages=[*game.stages(0), geometry]): "geometry",
            game.draw(0, stages=[foz.stage(2, "f" * 16), *game.stages(0)]): "tessellation_control",
            game.draw(0, stages=[foz.stage(0x80, game.vertex)]): "mesh",
            game.add(foz.RAY_TRACING, {}): "ray-tracing",
            game.draw(0, pNext=[foz.rendering(131)]): "VkFormat 131",
            game.draw(0, pNext=[foz.rendering(foz.RGB32_FLOAT)]): "r32g32b32_sfloat",
            game.draw(0, pNext=[foz.rendering(foz.RGBA8), {"sType": 1000232001, "colorAttachmentLocations": [1]}]):
                "other locations",
            game.draw(0, multisampleState=foz.multisample(rasterizationSamples=16)): "8 samples",
            game.draw(0, multisampleState=foz.multisample(alphaToOneEnable=1)): "alpha to one",
            game.draw(0, colorBlendState=foz.blend(blendEnable=1, colorBlendOp=1000148000)): "advanced blending",
            game.draw(0, layout=game.layout([foz.binding(0, 1000351000)])): "mutable",
            game.draw(0, layout=game.picture_layout(immutableSamplers=[reducing])): "reduction",
            game.dispatch(0, pNext=[{"sType": 1000225001, "requiredSubgroupSize": 16}]): "subgroup size of 16",
        }
        game.draw(0)
        path = self.write("a.foz", game.pack())
        self.assert_causes(self.assert_counts(self.warm(path), compiled=1, skipped=len(causes)), "skipped", causes)
        self.assert_causes(self.assert_counts(self.warm("--strict", path), cached=1, failed=len(causes)), "failed",
                           causes)
