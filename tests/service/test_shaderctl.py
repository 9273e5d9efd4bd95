"""shaderctl, with the daemon that it starts by itself in a private home."""

import json
import os
import re
import resource
import signal
import stat
import subprocess
from pathlib import Path
from typing import Any

from harness import (BUILD, PATIENCE, STATE, ServiceTest, decompress, metadata, pair, pipeline, process_state, request,
                     shader, shader_path, spec, wait_until)

PLAIN, VERTEX, FRAGMENT, STAGES = (str(shader_path(name)) for name in ("plain", "vertex", "fragment", "stages"))


class ShaderctlTest(ServiceTest):
    def setUp(self) -> None:
        super().setUp()
        self.work = self.folder / "work"
        self.work.mkdir()
        self.environment = {**os.environ, "XDG_RUNTIME_DIR": str(self.folder), "XDG_CACHE_HOME": str(self.cache)}
        self.addCleanup(self.stop_own_daemon)

    def stop_own_daemon(self) -> None:
        self.run_ctl("stop")
        for log in self.folder.glob("shaderd-*/*.log"):
            self.assertNotRegex(log.read_text(), "Sanitizer|runtime error")

    def spawn(self, *words: str, **options: Any) -> subprocess.Popen[bytes]:
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([str(BUILD / "shaderctl"), *words], cwd=self.work, env=self.environment, **options)

    def finish(self, process: subprocess.Popen[bytes], *statuses: int) -> tuple[bytes, str]:
        output, errors = process.communicate(timeout=PATIENCE)
        self.assertIn(process.returncode, statuses, errors)
        self.assertNotRegex(errors, b"Sanitizer|runtime error")
        return output, errors.decode()

    def run_ctl(self, *words: str, status: int = 0, **options: Any) -> tuple[bytes, str]:
        return self.finish(self.spawn(*words, **options), status)

    def stats(self) -> Any:
        return json.loads(self.run_ctl("stats", "--json")[0])

    def files(self) -> dict[str, bytes]:
        return {file.name: file.read_bytes() for file in self.work.iterdir()}


class Compile(ShaderctlTest):
    def test_explain_prints_what_the_wire_gives_under_a_key_of_its_own(self) -> None:
        client = self.start()
        listing, explanation = (client.compile(request(stage={"wave": 64}, emit=emit)) for emit in ("asm", "explain"))
        self.assertNotEqual(listing["binary"], explanation["binary"])
        output = self.run_ctl("explain", "--wave", "64", PLAIN)[0]
        self.assertEqual(output, decompress(explanation["binary"]))
        self.assertIn(b"s_endpgm", output)

    def test_time_lists_the_passes_even_for_a_hit_and_leaves_the_output_alone(self) -> None:
        plain = self.run_ctl("compile", VERTEX, FRAGMENT, "-o", "-")[0]
        output, errors = self.run_ctl("compile", "--time", VERTEX, FRAGMENT, "-o", "-")
        self.assertEqual(output, plain)
        times = {name: float(us) for name, us in re.findall(r"(?m)^(\S.*?) +([\d.]+) +[\d.]+%$", errors)}
        self.assertLessEqual({"build", "select", "allocate", "encode"}, times.keys())
        total = times.pop("total")
        self.assertGreater(total, 0)
        self.assertAlmostEqual(sum(times.values()), total, delta=0.1 * len(times))

    def test_it_starts_a_daemon_and_says_where_each_result_came_from(self) -> None:
        self.assertIn("compiled", self.run_ctl("compile", PLAIN, "-o", "a.elf")[1])
        self.assertIn("memory", self.run_ctl("compile", PLAIN, "-o", "b.zst")[1])
        self.assertRegex(self.run_ctl("stats")[0], rb"(?m)^hits +1$")
        self.run_ctl("stop")
        self.assertIn("no daemon", self.run_ctl("stop")[1])
        self.assertIn("disk", self.run_ctl("compile", "-oc.elf", PLAIN)[1])
        self.assertIn("compiled", self.run_ctl("compile", "--no-cache", PLAIN, "--output=d.elf")[1])

        files = self.files()
        self.assertEqual(files["a.elf"][:4], b"\x7fELF")
        self.assertEqual([decompress(files["b.zst"]), files["c.elf"], files["d.elf"]], [files["a.elf"]] * 3)

    def test_racing_starts_share_one_daemon_even_over_a_stale_socket(self) -> None:
        for _ in range(3):
            racers = [self.spawn("stats", "--json") for _ in range(5)]
            (pid,) = {json.loads(self.finish(racer, 0)[0])["pid"] for racer in racers}
            wait_until(lambda: self.daemons() == [pid])
            os.kill(pid, signal.SIGKILL)
            wait_until(lambda: not self.daemons())

    def daemons(self) -> list[int]:
        """Those that were told to listen in this test's folder."""
        pids = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if f"--listen\0unix:{self.folder}/".encode() in (process / "cmdline").read_bytes():
                    pids.append(int(process.name))
            except OSError:
                continue
        return [pid for pid in pids if process_state(pid) != "Z"]

    def test_options_make_the_request_that_a_client_would(self) -> None:
        specs = [spec(0, 255), spec(1, 1), spec(2, -5, "<i"), spec(3, 2, "<f")]
        want = self.start().compile(request("specs", {"wave": 64, "spec": specs}, target="gfx1033"))
        output, errors = self.run_ctl(
            "--server", f"unix:{self.socket}", "compile", "--target", "gfx1033", "--wave", "64", "--entry", "main",
            *(f"--spec={text}" for text in ["3=2", "0=0xff", "1=true", "2=-5", "9=1"]), str(shader_path("specs")),
            "-o", "-")
        self.assertEqual(output, decompress(want["binary"]))
        self.assertRegex(errors, "9=1 has no effect(.|\n)*memory")

    def test_options_reach_both_stages_and_the_state_file_is_the_state(self) -> None:
        vertex = {"spirv": shader("vertex"), "wave": 64, "spec": [spec(0, 2)]}
        fragment = {"spirv": shader("fragment"), "wave": 64, "spec": [spec(0, 2, "<f"), spec(1, 1)]}
        want = self.start().compile(pipeline(vertex, fragment, state=STATE))
        for encoding, files in ("utf-8", [VERTEX, FRAGMENT]), ("utf-8-sig", [FRAGMENT, VERTEX]):
            (self.work / "state.json").write_text(json.dumps(STATE), encoding)
            output, errors = self.run_ctl("--server", f"unix:{self.socket}", "compile", "--state", "state.json",
                                          "--wave=64", "--entry=main", "--spec=0=2", "--spec=1=true", *files, "-o-")
            self.assertEqual(output, decompress(want["binary"]))
            self.assertIn("memory", errors)
            self.assertNotIn("warning", errors)

    def test_entry_points_are_chosen_by_kind_and_by_name(self) -> None:
        (self.work / "paint.spv").write_bytes(shader("fragment").replace(b"main", b"draw"))
        for words, want in [
            ([STAGES, "--stage=fragment"], ["fragment"]),
            ([STAGES, "--stage=vertex"], ["vertex"]),
            ([STAGES, STAGES], ["vertex", "fragment"]),
            ([VERTEX, "paint.spv", "--fragment-entry=draw"], ["vertex", "fragment"]),
        ]:
            self.run_ctl("compile", "--entry=main", *words, "-o", "out")
            stages = json.loads(self.run_ctl("inspect", "--json", "out")[0])["stages"]
            self.assertEqual([stage["stage"] for stage in stages], want)

    def test_a_bad_state_file_is_named_with_its_place(self) -> None:
        for data, pattern in [
            (b'{\n  "samples": 4,\n}', "state.json: line 3, column 1: "),
            (b'{"samples": 4, "samples": 4}', "line 1, column 24: duplicate"),
            (b"", "line 1, column 0: "),
            (b'{"\xff": 1}', "line 1, column 2: "),
            (b"[" * 100000, "line 1, .*depth"),
            (b"[" * 100 + b"]" * 100, "max-message-depth"),
            (b"null", '"state" must be a map, not nil'),
            (b'{"samples": -4}', '"state.samples" must be an unsigned integer, not a negative'),
            (b'{"topology": "\\u001b[2J\\u0000"}', r'"state.topology" cannot be "\\x1b\[2J\\x00"'),
        ]:
            with self.subTest(pattern):
                (self.work / "state.json").write_bytes(data)
                errors = self.run_ctl("compile", "--state=state.json", PLAIN, "-o", "out", status=1)[1]
                self.assertRegex(errors, pattern)
                self.assertEqual(list(self.files()), ["state.json"])

    def test_asm_goes_to_standard_output(self) -> None:
        self.assertIn(b"s_endpgm", self.run_ctl("compile", "--emit", "asm", PLAIN)[0])

    def test_a_closed_standard_output_is_a_failure(self) -> None:
        errors = self.run_ctl("compile", "--emit", "asm", PLAIN, status=1, preexec_fn=lambda: os.close(1))[1]
        self.assertIn("standard output", errors)

    def test_a_failure_names_its_cause_and_leaves_the_output_alone(self) -> None:
        (self.work / "out").write_bytes(b"old")
        (self.work / "source\n.glsl").write_bytes(b"#version 450\nvoid main() {}\n")
        before = self.files()
        for words, text in [
            (["source\n.glsl"], r"source\x0a.glsl: invalid_spirv"),
            (["absent.spv"], "No such file"),
            (["."], "Is a directory"),
            (["out"], "would overwrite"),
            ([PLAIN, "--target", "gfx900"], "gfx900"),
            ([PLAIN, PLAIN], "invalid_request"),
            ([PLAIN, "--state", "out"], "would overwrite"),
            ([PLAIN, "--state", "absent.json"], "absent.json: No such file"),
            ([str(shader_path("specs")), "--spec", "0=1.5"], "unsigned integer"),
            ([PLAIN, "--server", f"unix:{self.socket}"], "no daemon answers"),
            ([PLAIN, "-o", "absent/out"], "No such file"),
            ([PLAIN, "-o", "/dev/full"], "No space"),
        ]:
            with self.subTest(text):
                self.assertIn(text, self.run_ctl("compile", "-o", "out", *words, status=1)[1])
                self.assertEqual(self.files(), before)

    def test_a_write_that_fails_halfway_leaves_nothing(self) -> None:
        self.stats()
        (self.work / "out").write_bytes(b"old")
        self.run_ctl("compile", PLAIN, "-o", "out", status=1,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
        self.assertEqual(self.files(), {"out": b"old"})

    def test_links_fifos_and_descriptors_are_written_through(self) -> None:
        elf = self.run_ctl("compile", PLAIN, "-o", "/dev/stdout")[0]
        self.assertEqual(elf[:4], b"\x7fELF")

        target, link, fifo = self.work / "target", self.work / "link", self.work / "fifo"
        with target.open("wb", buffering=0) as output:
            output.write(b"head")
            self.run_ctl("compile", PLAIN, "-o", "/dev/stdout", stdout=output)
            output.write(b"tail")
        self.assertEqual(target.read_bytes(), b"head" + elf + b"tail")

        link.symlink_to("target")
        target.chmod(0o640)
        self.run_ctl("compile", PLAIN, "-o", "link")
        self.assertTrue(link.is_symlink())
        self.assertEqual([target.read_bytes(), stat.S_IMODE(target.stat().st_mode)], [elf, 0o640])

        os.mkfifo(fifo)
        with open(os.open(fifo, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
            self.run_ctl("compile", PLAIN, "-o", "fifo")
            self.assertEqual(reader.read(), elf)

    def test_a_daemon_that_does_not_answer_times_out(self) -> None:
        self.start().pause_workers()
        errors = self.run_ctl("--server", f"unix:{self.socket}", "--timeout", "50ms", "compile", PLAIN, "-o", "out",
                              status=1)[1]
        self.assertIn("in time", errors)
        self.stop(signal.SIGKILL)


class Usage(ShaderctlTest):
    def test_wrong_usage_exits_with_2_and_starts_nothing(self) -> None:
        lines = ["", "frob", "compile", "compile a.spv", "inspect", "stats x", "stop --json", "--server x stats",
                 "stats --json=1", "cache", "cache frob", "replay", "stats --json --prometheus", "--tls-ca x stats"]
        options = ["--wave 48", "--emit ir", "--spec 1", "--spec 1=x", "--frob", "--spec 1=1 --spec 1=2", "--target",
                   "--stage pixel", "--fragment-entry main", "--state", "b.spv c.spv"]
        for line in lines + [f"compile a.spv -o out {option}" for option in options]:
            with self.subTest(line):
                output, errors = self.run_ctl(*line.split(), status=2)
                self.assertEqual(output, b"")
                self.assertIn("--help", errors)
        self.assertEqual(list(self.folder.rglob("*")), [self.work])

    def test_help_lists_every_command(self) -> None:
        self.assertRegex(self.run_ctl("--help")[0], b"(?s)compile.*--spec.*inspect.*stats.*stop")

    def test_each_listed_target_compiles_by_its_alias_to_an_object_that_passes_the_checker(self) -> None:
        self.assertRegex(self.run_ctl("targets")[0], b"gfx1033 +RDNA2 +vangogh, steamdeck +Steam Deck\n")
        chips = json.loads(self.run_ctl("targets", "--json")[0])
        self.assertEqual(len(chips), 11)
        for chip in chips:
            self.run_ctl("compile", "--target", chip["aliases"][-1], PLAIN, "-o", "out")
            self.assertEqual(json.loads(self.run_ctl("inspect", "--json", "out")[0])["target"], chip["target"])
            self.run_ctl("verify", "out")


class Inspect(ShaderctlTest):
    def test_it_describes_an_object_and_its_frame_alike(self) -> None:
        for name in "out", "out.zst":
            self.run_ctl("compile", "--target", "gfx1033", "--wave", "64", PLAIN, "-o", name)
            facts = json.loads(self.run_ctl("inspect", "--json", name)[0])
            (stage,) = facts["stages"]
            self.assertEqual([facts["target"], stage["stage"], stage["wave"], stage["workgroup_size"]],
                             ["gfx1033", "compute", 64, [64, 1, 1]])
            self.assertGreater(min(stage["vgprs"], stage["sgprs"], stage["code_bytes"]), 0)
            self.assertEqual(facts["bindings"], [
                {"set": 0, "binding": 1, "type": "storage_buffer", "count": 1, "offset": 0, "stride": 16}])
            self.assertRegex(self.run_ctl("inspect", name)[0], b"(?s)gfx1033.*wave64.*storage_buffer")

    def describe(self, result: Any) -> Any:
        (self.work / "out").write_bytes(result["binary"])
        return json.loads(self.run_ctl("inspect", "--json", "out")[0])

    def test_it_says_of_a_pipeline_what_its_note_says(self) -> None:
        result = self.start().compile(pair(state=STATE))
        facts, note = self.describe(result), metadata(result)
        (want,) = note["amdpal.pipelines"]

        self.assertEqual([facts["metadata_version"], facts["vertex_table"]], [[2, 6], "buffers"])
        self.assertEqual(facts["bindings"], [{k[1:]: v for k, v in b.items()} for b in note["shaderd.bindings"]])
        camera, picture = facts["bindings"]
        self.assertEqual([camera["dynamic_offset"], picture["immutable_samplers"]], [0, True])
        self.assertEqual({r["offset"]: r["value"] for r in facts["registers"]}, want[".registers"])
        self.assertNotIn("unknown", json.dumps(facts))
        for stage, (name, key, base, needs) in zip(facts["stages"], [
            ("vertex", ".gs", 0x2C8C,
             {"global_table", "set_tables", "vertex_table", "dynamic_offsets", "base_vertex", "base_instance"}),
            ("fragment", ".ps", 0x2C0C, {"global_table", "set_tables", "push_constants"}),
        ], strict=True):
            hardware = want[".hardware_stages"][key]
            self.assertEqual([stage["stage"], stage["wave"], stage["vgprs"], stage["sgprs"]],
                             [name, 32, hardware[".vgpr_count"], hardware[".sgpr_count"]])
            self.assertGreater(stage["code_bytes"], 0)
            self.assertEqual({data["holds"] for data in stage["user_data"]}, needs)
            for data in stage["user_data"]:
                self.assertEqual(want[".registers"][base + data["register"]], data["mapping"])
        self.assertRegex(self.run_ctl("inspect", "out")[0],
                         b"(?s)vertex, wave32.*fragment, wave32.*DATA_PS_[0-9]+: push_constants, dword 0.*immutable")

    def test_it_knows_every_target_of_a_pipeline(self) -> None:
        client = self.start()
        for target in client.call("hello")["targets"]:
            self.assertEqual(self.describe(client.compile(pipeline("fragment", target=target)))["target"], target)

    def test_a_damaged_kernel_gives_an_error_or_valid_json(self) -> None:
        self.check_damage([PLAIN], [b"storage_buffer"])

    def test_a_damaged_pipeline_gives_an_error_or_valid_json(self) -> None:
        self.check_damage([VERTEX, FRAGMENT], [b"uniform_buffer", b"buffers", b"_amdgpu_ps_main", b"_amdgpu_gs_main\0",
                                               b".registers", b".hardware_stages", b"\xa3.ps"])

    def check_damage(self, modules: list[str], vital_names: list[bytes]) -> None:
        self.run_ctl("compile", *modules, "-o", "out.zst")
        frame = self.files()["out.zst"]
        elf, bad = decompress(frame), self.work / "bad"

        for data in [b"", Path(PLAIN).read_bytes(), elf[:20], elf[:200], elf[:-1], frame[:-1], frame + b"x",
                     frame[:-1] + bytes([frame[-1] ^ 1]),
                     *(elf.replace(name, name[:-3] + b'"\x1b\n') for name in vital_names)]:
            bad.write_bytes(data)
            output, errors = self.run_ctl("inspect", "bad", status=1)
            self.assertEqual([output, errors.count("\n")], [b"", 1])

        for at in [*range(16, 64, 4), *range(64, len(elf), len(elf) // 80)]:
            bad.write_bytes(elf[:at] + b"\xdd\xff\xff\xff" + elf[at + 4:])
            output, errors = self.finish(self.spawn("inspect", "--json", "bad"), 0, 1)
            self.assertTrue(json.loads(output) if output else errors, at)
