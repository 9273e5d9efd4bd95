"""A damaged archive loses only the pipelines that the damage touches, and each is counted and named."""

import struct
from dataclasses import replace

import foz
from harness import shader
from warming import Game, WarmTest, dispatch_request, draw_request

ENTRY_HEADER = 56


class Damage(WarmTest):
    def test_a_cut_tail_is_one_skip_wherever_the_cut_is(self) -> None:
        game = Game()
        game.draw(2)
        whole = len(game.pack())
        last = game.dispatch(3)
        packed = game.pack()
        self.assert_counts(self.warm(self.write("a.foz", packed[:whole])), compiled=1)
        entry = packed[whole:]
        for tail, place in ((entry[:1], whole), (entry[:ENTRY_HEADER - 1], whole), (bytes(4096), whole),
                            (entry[:ENTRY_HEADER], last), (entry[:-1], last)):
            run = self.assert_counts(self.warm(self.write("a.foz", packed[:whole] + tail)), cached=1, skipped=1)
            self.assert_causes(run, "skipped", {"a.foz": f"cut short.*{place}"})
        self.assert_counts(self.warm("--target", "gfx1030", "--target", "gfx1100", self.write("a.foz", foz.HEADER[:9])),
                           skipped=2)
        self.assert_counts(self.warm(self.write("a.foz", b""), self.write("b.foz", foz.HEADER)))

    def test_a_module_in_the_cut_tail_skips_its_pipelines(self) -> None:
        game = Game()
        name, kernel = game.dispatch(3), game.entries.pop(game.kernel)
        cut = self.write("a.foz", game.pack() + kernel.pack()[:-5])
        self.assert_causes(self.assert_counts(self.warm(cut), skipped=2), "skipped", {name: "cut tail"})
        self.assert_counts(self.warm(cut, self.write("b.foz", foz.pack([kernel]))), compiled=1, skipped=1)

    def test_a_spoilt_entry_fails_those_that_need_it(self) -> None:
        game = Game()
        draws = [game.draw(2), game.draw(3)]
        game.dispatch(4)
        module = game.entries.pop(game.fragment)
        plain = module.pack(compress=False)
        text = module.payload.split(b"\0")[0]
        spoilt = {
            "is missing": b"",
            "bad checksum": module.pack(checksum=1),
            "unknown encoding 7": plain[:44] + struct.pack("<I", 7) + plain[48:],
            "cannot be inflated": plain[:44] + struct.pack("<I", 2) + plain[48:],
            "not its stated": module.pack(decoded_size=len(module.payload) + 1),
            "not valid JSON": replace(module, payload=text[:-1]).pack(),
            "version": replace(module, payload=module.payload.replace(b":6,", b":7,", 1)).pack(),
            "something else": replace(module, payload=game.entries[game.vertex].payload).pack(),
            "cannot be decoded": replace(module, payload=module.payload[:-1] + b"\x80").pack(),
            "bomb.*stated size": replace(module, payload=bytes(1 << 22)).pack(decoded_size=100),
            "bomb.*limit": module.pack(decoded_size=0xffffffff),
            "limit of 65536 JSON values": replace(module, payload=b"[" + b"[]," * 70000 + b"[]]").pack(),
            "limit of 32 MiB": replace(module, payload=text.replace(b'"codeSize":', b'"codeSize":9999999')).pack(),
        }
        self.client.compile(dispatch_request(4))
        for cause, entry in spoilt.items():
            with self.subTest(cause):
                run = self.warm(self.write("a.foz", foz.pack([entry, *game.entries.values()])))
                self.assert_counts(run, cached=1, failed=2)
                self.assert_causes(run, "failed", dict.fromkeys(draws, f"{game.fragment}.*{cause}"))

        sound = self.write("b.foz", foz.pack([module.pack(compress=False, checksum=0)]))
        self.assert_counts(self.warm(self.folder / "a.foz", sound), compiled=2, cached=1)

    def test_entries_after_a_damaged_header_are_found_again(self) -> None:
        game = Game()
        damaged, after = game.entries.pop(game.draw(2)).pack(), game.entries.pop(game.draw(3))
        self.client.compile(draw_request(3))
        for entry in (b"?" * 40 + damaged[40:], damaged[:40] + b"\xff" * 4 + damaged[44:]):
            run = self.warm(self.write("a.foz", foz.pack([*game.entries.values(), entry, after])))
            self.assert_causes(self.assert_counts(run, cached=1, failed=1), "failed", {"a.foz": "damaged entry"})

    def test_a_pipeline_that_makes_no_sense_fails_alone(self) -> None:
        game = Game()
        first, second = game.next_hash(), game.next_hash(2)
        cycle = [game.library(foz.VERTEX_INPUT_PART, foz.libraries(second)),
                 game.library(foz.OUTPUT_PART, foz.libraries(first))]
        wide = game.library(foz.OUTPUT_PART)
        for _ in range(2):
            wide = game.library(0, foz.libraries(*[wide] * 5))
        outside = {"dataSize": 4, "data": "AAAAAA==", "mapEntries": [{"constantID": 0, "offset": 2, "size": 4}]}
        samplers = game.picture_layout(count=30000, immutableSamplers=[game.sampler()] * 30000)
        causes = {
            **dict.fromkeys([*cycle, game.graphics(pNext=[foz.libraries(*cycle)])], "cycle"),
            game.graphics(pNext=[foz.libraries(game.next_hash())]): "cycle",
            game.graphics(pNext=[foz.libraries(*[wide] * 5)]): "limit of 64 libraries",
            game.graphics(pNext=[foz.libraries("e" * 16)]): "graphics pipeline e+ is missing",
            game.graphics(): "no shader",
            game.draw(0, layout="d" * 16): "pipeline layout d+ is missing",
            game.draw(0, layout="12"): "layout must be 16 hex digits",
            game.draw(0, layout=samplers): "past the limit",
            game.draw(0, layout=game.dispatch_layout): "binding 0",
            game.draw(0, renderPass="c" * 16): "render pass c+ is missing",
            game.draw(0, renderPass=game.render_pass([foz.RGBA8], [0]), subpass=1): "no subpass 1",
            game.draw(0, renderPass=game.render_pass([foz.RGBA8], [4])): "no attachment 4",
            game.draw(0, inputAssemblyState={"topology": "3"}): "topology must be a 32-bit number",
            game.draw(0, stages=game.stages(0) * 2): "form no graphics pipeline",
            game.dispatch(0, specializationInfo=outside): "outside its data",
            game.dispatch(0, specializationInfo={**outside, "dataSize": 6}): "base64",
            game.dispatch(0, name="other"): "entry point",
            game.dispatch(0, module=game.module(shader("specs")[:-40])): "",
            game.dispatch(0, module=game.module(bytes(64))): "magic",
        }
        game.draw(2)
        run = self.warm(self.write("a.foz", game.pack()))
        self.assert_causes(self.assert_counts(run, compiled=1, failed=len(causes)), "failed", causes)

    def test_losses_that_differ_only_in_a_hash_have_one_cause(self) -> None:
        game = Game()
        causes = {game.dispatch(0, module=f"abcdef{number:010}"): f"abcdef{number:010}" for number in range(30)}
        run = self.assert_counts(self.warm(self.write("a.foz", game.pack())), failed=30)
        self.assertEqual(run.errors.splitlines()[0], "30 failed: shader module # is missing from the archives")
        self.assert_causes(run, "failed", causes)

    def test_a_file_that_is_no_archive_of_ours_fails(self) -> None:
        run = self.warm(self.write("new.foz", foz.HEADER[:-1] + b"\7"), self.write("text.foz", "some notes"))
        self.assert_causes(self.assert_counts(run, failed=2), "failed", {"new.foz": "version 7", "text.foz": "magic"})
