"""The charts and the page, drawn by the real gnuplot."""

import html
import random
import re
import shutil
import subprocess
from urllib.parse import unquote
from xml.etree import ElementTree

from bench_case import AWKWARD_LABEL, BenchCase, main
from synthetic import EXPERIMENTS, Row, make_run, slow_down


def svg_texts(svg: str) -> list[str]:
    """As they look, which is without the invisible word joiner."""
    texts = ElementTree.XML(svg).iterfind(".//{*}text")
    return ["".join(text.itertext()).strip().replace("\u2060", "") for text in texts]


class Charts(BenchCase):
    def draw(self, runs: list[list[Row]], *options: str) -> str:
        """Returns the page. gnuplot must have had nothing to say."""
        result = self.bench("report", *self.save_all(runs), "--out", "a/report", *options)
        self.assertEqual(result.stderr, "Wrote a/report/index.html\n")
        self.report = self.folder / "a/report"
        return (self.report / "index.html").read_text(encoding="utf-8")

    def chart_texts(self, stem: str) -> list[str]:
        return svg_texts((self.report / f"{stem}.svg").read_text(encoding="utf-8"))

    def blocks(self, stem: str, name: str) -> list[list[list[str]]]:
        data = (self.report / f"data/{stem}.tsv").read_text(encoding="utf-8")
        return [
            [line.split("\t") for line in block.splitlines()[1:]]
            for block in data.split("\n\n\n")
            if block.startswith(f"# {name}")
        ]

    def panels(self, stem: str) -> list[str]:
        return [block[0][4].strip('"') for block in self.blocks(stem, "panel")]

    def test_runs_on_three_tables_give_three_panels_of_named_bars(self) -> None:
        names = ["a.txt", "b.csv", "`touch ran`"]
        runs = [
            [
                row | {"params": f"table=h{card:012}", "input": name}
                for row in make_run(card)
                if "sorted" in row["params"]
            ]
            for card, name in enumerate(names)
        ]
        self.draw(runs)
        self.assertEqual([title.split(",")[0] for title in self.panels("made-search")], names)
        self.assertEqual(self.chart_texts("made-search").count("indexed"), 3 + 1)  # and the legend
        self.assertEqual(self.blocks("made-search", "bar axis")[0][0][:2], ["0", "0"])
        self.assertEqual(list(self.folder.rglob("ran")), [])

    def test_an_experiment_chooses_what_its_chart_shows(self) -> None:
        def draw(chart: str) -> list[str]:
            declared = {"quantity": "rate", "better": "higher", "chart": chart}
            self.draw([[row | declared for row in make_run() if "search" in row["experiment"]]])
            return self.chart_texts("made-search")

        self.assertNotIn("tree", draw("bars global indexed where dist=log"))
        self.assertEqual(self.blocks("made-search", "y axis")[0][0][:2], ["0", "0"])
        self.assertEqual(len(self.panels("made-search")), 1)
        self.assertIn("sectors per lookup", draw("of why where dist=log"))
        self.assertEqual(len(self.panels("made-search")), 2)
        self.assertIn("tree", draw("absent where dist=none"))

    def test_plateaus_are_labelled(self) -> None:
        self.draw([make_run()[:19]])
        wanted = {"L1: 30.0", "L2: 250", "L2, far hits and DRAM: 500", "DRAM: 700"}
        self.assertLessEqual(wanted, set(self.chart_texts("made-latency")))

    def test_no_point_is_moved_from_its_x(self) -> None:
        self.draw([[row for row in make_run() if "dist=log" in row["params"]]])
        for block in self.blocks("made-search", "curve"):
            self.assertEqual([line[1] for line in block], [line[5] for line in block])

    def test_the_page_opens_with_answers_and_marks_where_cards_disagree(self) -> None:
        declared = {"quantity": "time", "better": "lower", "analysis": "duel graph launch"}
        first, second = (
            [
                row | declared | {"advice": "Use <i>"}
                for row in make_run(card, 0.01)
                if row["unit"] == "us"
            ]
            for card in range(2)
        )
        opening = self.draw([first, second])
        self.assert_says(
            html.unescape(opening), "What does made/iterate show?", "Use <i>", "graph is"
        )
        self.assertNotIn("Where the answers differ", opening)
        opening = self.draw([first, slow_down(second, 100, variant="graph")])
        self.assertIn("Where the answers differ", opening)
        script = "values|duel graph launch|better: It gains.|worse: It loses."
        reworded = [row | {"analysis": script} for row in second]
        self.assertNotIn("Where the answers differ", self.draw([first, reworded]))
        slow = slow_down(reworded, 100, variant="graph")
        self.assertIn("Where the answers differ", self.draw([first, slow]))

    def test_the_hierarchy_is_drawn_and_every_link_has_its_target(self) -> None:
        page = self.draw([make_run()])
        drawing = re.sub("<[^>]*>", " ", page.split("<figure")[1].split("</figure")[0])
        self.assert_says(
            drawing,
            "L1 181 KiB 30.0 cycles 30000 GB/s",
            "L2, as a whole 45.3 MiB",
        )
        for target in re.findall(r'href="#([^"]*)"', page):
            self.assertRegex(page, f'id="?{target}[">]')

    def test_every_experiment_is_drawn_for_any_number_of_cards(self) -> None:
        for cards in (1, 2, 8):
            with self.subTest(cards=cards):
                page = self.draw([make_run(card, 0.01) for card in range(cards)])
                self.assertEqual(page.count('src="data:image/svg+xml,'), 2 * len(EXPERIMENTS))
                self.assertEqual(len(list(self.report.glob("*.svg"))), len(EXPERIMENTS))
                self.assertEqual(re.findall(r'(?:src|href)="(?!data:|#)', page), [])
                self.assert_says(" ".join(self.chart_texts("made-read")), f"card{cards - 1}")

    def test_axes_have_units_and_the_hardware_is_marked(self) -> None:
        self.draw([make_run()])
        wanted = {"bandwidth (GB/s)", "16 KiB", "1 MiB", "DRAM limit", "L1 limit", "L2 size"}
        self.assertLessEqual(wanted, set(self.chart_texts("made-read")))
        self.assertIn("max error", self.chart_texts("made-sine"))

    def test_many_cards_become_the_median_of_each_model(self) -> None:
        self.draw([make_run(card, 0.01, gpu="AB"[card % 2]) for card in range(9)])
        self.assertLessEqual({"A (5 runs)", "B (4 runs)"}, set(self.chart_texts("made-latency")))

    def test_a_median_hides_no_wrong_answer_or_revision(self) -> None:
        runs = [make_run(card)[:19] for card in range(8)] + [make_run(8, revision=2)[:19]]
        runs[5][0] |= {"status": "failed", "value": ""}
        page = self.draw(runs)
        text = self.bench("report", "--text", *self.save_all(runs)).stdout
        for shown in (page, text):
            self.assert_says(shown, "card5: 1 case failed", "card8: 19 cases of another revision")

    def test_undefined_behaviour_is_marked_in_legends_and_panels(self) -> None:
        for cards in (1, 4):
            self.draw([make_run(card)[-9:] for card in range(cards)])
            self.assertLessEqual(
                {"synced", "lucky (undefined)"}, set(self.chart_texts("made-hazards"))
            )

    def test_files_that_bench_named_are_told_apart_by_run(self) -> None:
        names = [
            self.save(f"gpu-2026-01-01-000000-run{card}.csv", make_run(card, label="GPU")[:19])
            for card in range(2)
        ]
        self.assert_says(self.bench("report", "--text", *names).stdout, "GPU (run0)", "GPU (run1)")

    def test_users_text_stays_text(self) -> None:
        cell = "'" + AWKWARD_LABEL
        odd = [row | {"experiment": "../|" + cell, "variant": cell} for row in make_run(1)[:19]]
        runs = [make_run(label=cell), make_run(1) + odd]
        page = self.draw(runs, "--title", AWKWARD_LABEL)
        self.assertIn(AWKWARD_LABEL, self.chart_texts("made-latency"))
        self.assertIn(AWKWARD_LABEL, self.chart_texts("made-read"))
        self.assertNotIn('<b>"', page)
        self.assertIn(f"<h1>{AWKWARD_LABEL}</h1>", html.unescape(page))
        self.assertEqual(list(self.folder.rglob("ran")), [])
        self.assertEqual({path.parent for path in self.folder.rglob("*.svg")}, {self.report})

    def test_any_text_leaves_well_formed_charts_that_show_it(self) -> None:
        pieces = [
            *"<>&%\"'\\`#@{^_é;$",
            "]]>",
            "&#x",
            "&#x0;",
            "&lt;",
            "%s",
            "\\U+0001",
            "<!--",
            "\\n",
        ]
        generator = random.Random(1)

        def text(start: str) -> str:
            return start + "".join(generator.choices(pieces, k=generator.randint(1, 9)))

        for trial in range(12):
            title = text("t]]>") + ">" * (250 * (trial == 0))
            cells = {name: text("c") for name in ("label", "question", "x_label", "work_name")}
            cells |= {"quantity": "rate", "better": "higher"}
            variant, category = text("v%")[:12], text("x%")[:12]
            rows = [
                row | cells | {"variant": row["variant"].replace("tree", variant)}
                for row in make_run()
                if "search" in row["experiment"]
            ]
            rows = [row | {"x_text": category} if row["x"] == rows[0]["x"] else row for row in rows]
            with self.subTest(title=title, variant=variant, category=category, **cells):
                page = self.draw([rows], "--title", title, *["--png"] * (trial < 3))
                shown = self.chart_texts("made-search")
                self.assertLessEqual({cells["question"], cells["x_label"], category}, set(shown))
                self.assertEqual(shown.count(variant), 2)  # in the legend, and under its bar
                self.assert_says(" ".join(shown), cells["label"], cells["work_name"], title[:40])
                wide, narrow = re.findall(r'src="data:image/svg\+xml,([^"]*)"', page)
                for svg in (wide, narrow):
                    self.assertIn(variant, svg_texts(unquote(svg)))
                self.assertIn(f"<h1>{title}</h1>", html.unescape(page))

    def test_partial_runs_and_single_points_are_drawn(self) -> None:
        point = [row for row in make_run() if "sorted" in row["params"]]
        skipped = [row | {"status": "skipped", "value": ""} for row in make_run()[:19]]
        self.assertIn("Skipped chase", self.draw([point + skipped]))
        self.assertIn("64", self.chart_texts("made-search"))
        self.draw([point, make_run(1)])
        self.assertEqual(len(self.panels("made-search")), 4)  # of 6, since 2 would be empty

    def test_a_chart_can_be_restyled_with_gnuplot_alone(self) -> None:
        self.draw([make_run()[:19]], "--png")
        self.assertEqual((self.report / "made-latency.png").read_bytes()[1:4], b"PNG")
        with (self.report / "plots/style.gp").open("a") as style:
            style.write("chart_width = 654\n")
        command = ["gnuplot", "-c", "plots/chart.gp", "data/made-latency.tsv", "mine.svg"]
        subprocess.run(command, cwd=self.report, check=True)
        self.assertEqual(ElementTree.parse(self.report / "mine.svg").getroot().get("width"), "654")

    def test_a_folder_that_cannot_be_made_exits_1(self) -> None:
        name = self.save("a.csv", make_run())
        result = self.bench("report", name, "--out", "a.csv/report", status=1)
        self.assertIn("Not a directory", result.stderr)


main("" if shutil.which("gnuplot") else "gnuplot")
