"""The report's page: its figures against the listing, and its users' text against an HTML parser."""

import json
import re
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

from harness import Map, decompress, pipeline, shader
from warming import Game, WarmTest, draw_request, own_shader

HOSTILE = "<img src=x onerror=alert(1)><!--<script>'\"&amp;\\"


class Page(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.tags: list[tuple[str, Map]] = []
        self.records: list[list[Any]] = []
        self.text = path.read_text()
        self.feed(self.text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data: str) -> None:
        if self.tags and self.tags[-1][1].get("id") == "data" and data.strip():
            self.records = json.loads(data)

    def find(self, kind: str) -> list[list[Any]]:
        return [record[1:] for record in self.records if record[0] == kind]

    def shaders(self, name: str, target: str) -> list[Map]:
        """By the names that the page's own script gives their fields."""
        fields = json.loads(re.findall(r"SHADER_FIELDS = (\[.*?\])", self.text, re.DOTALL)[0])
        (record,) = (each for each in self.find("pipeline") if name in each[0] and each[1] == target)
        return [dict(zip(fields, values, strict=True)) for values in record[3:]]


class Report(WarmTest):
    def listed_figures(self, params: Map) -> list[Map]:
        listing = decompress(self.client.compile({**params, "emit": "asm"})["binary"]).decode()
        figures = []
        for part in re.split(r"^; gfx", listing, flags=re.MULTILINE)[1:]:
            code = re.findall(r"^\t([a-z]\w+)", part.partition(".rept")[0], re.MULTILINE)
            head = map(int, re.findall(r"\d+", part.splitlines()[0])[1:])
            figures.append({**dict(zip(("wave", "vgprs", "sgprs", "lds", "scratch"), head)), "instructions": len(code),
                            "scratchAccesses": sum(name.startswith("scratch_") for name in code)})
        return figures

    def test_the_figures_are_those_of_the_listing(self) -> None:
        game = Game()
        name, path = game.draw(2), self.folder / "report.html"
        words = ("--target", "gfx1030", "--target", "gfx1100", "--report", path, self.write("a.foz", game.pack()),
                 self.write("hungry.spv", own_shader("hungry")))
        self.assert_counts(self.warm(*words), compiled=4)
        page = Page(path)
        self.assertTrue(all(record[2] > 0 for record in page.find("pipeline")))

        for target in ("gfx1030", "gfx1100"):
            pair, (hungry,) = page.shaders(name, target), page.shaders("hungry", target)
            listed = [figures for params in (draw_request(2), pipeline({"spirv": own_shader("hungry")}))
                      for figures in self.listed_figures({**params, "target": target})]
            for shown, figures in zip([*pair, hungry], listed, strict=True):
                self.assertEqual({key: shown[key] for key in figures}, figures)
            self.assertEqual([(each["stage"], each["module"], each["occupancy"]) for each in pair],
                             [("vertex", game.vertex, 16), ("fragment", game.fragment, 16)])
            self.assertEqual([hungry[key] for key in ("occupancy", "occupancyWithoutLds", "vgprsForMore", "scratch")],
                             [2, 16, 0, 1200])

        self.assert_counts(self.warm(*words), cached=4)
        self.assertEqual([record[2] for record in Page(path).find("pipeline")], [None] * 4)

    def test_names_stay_text_and_nothing_is_loaded(self) -> None:
        name, path = "</script>" + HOSTILE, self.folder / "report.html"
        self.write(f"in/{HOSTILE}\udcff.spv", shader("plain"))
        self.write("in/list.json", json.dumps({"pipelines": [{"name": name, "stages": [], name: 1}]}))
        self.assert_counts(self.warm("--report", path, self.folder / "in"), compiled=1, failed=1)
        page = Page(path)
        self.assertEqual(page.find("pipeline")[0][0], f"{self.folder}/in/{HOSTILE}\\xff.spv")
        self.assertEqual(page.find("loss")[0][0], f"{name} ({self.folder}/in/list.json:1)")
        self.assertEqual(page.find("counts"), [[2, 1, 0, 0, 1]])
        self.assertEqual([tag for tag, _ in page.tags].count("script"), 2)
        self.assertNotRegex(page.text, r"<img|<!--|innerHTML|href=|https?:|url\(")

    def test_a_report_that_cannot_be_written_stops_the_run_before_it_starts(self) -> None:
        module = self.write("a.bin", shader("plain"))
        for path, cause in ((self.folder / "absent" / "r.html", "No such file"), (self.folder, "Is a directory"),
                            (module, "overwrite an input"), (self.write("game.foz", "capture"), "overwrite an input")):
            run = self.warm("--report", path, module)
            self.assertEqual((run.status, run.counts), (1, {}))
            self.assertIn(cause, run.errors)
        self.assertEqual((module.read_bytes(), self.client.call("stats")["compiles"]), (shader("plain"), 0))
