"""The built-in experiments' descriptors, beyond what bench itself checks at start-up."""

import json
import math
import re

from bench_case import BenchCase, main, read
from synthetic import MI, ROOT, Row, make_run


class BuiltIn(BenchCase):
    def setUp(self) -> None:
        super().setUp()
        self.experiments = json.loads(self.bench("list", "--json").stdout)["experiments"]

    def test_each_is_listed_once_and_found_under_its_name(self) -> None:
        listed = re.findall(r"'(\w+/[\w-]+)',", (ROOT / "kernels/meson.build").read_text())
        self.assertEqual([experiment["name"] for experiment in self.experiments], listed)
        for name in listed:
            self.assertIn(f'.name = "{name}"', (ROOT / f"kernels/{name}.c").read_text())

    def test_each_asks_a_question_and_says_how_it_is_answered(self) -> None:
        for experiment in self.experiments:
            with self.subTest(experiment["name"]):
                self.assertTrue(experiment["question"].endswith("?"))
                self.assertTrue(experiment["analysis"])
                self.assertTrue(all("about" in variant for variant in experiment["variants"]))
                if experiment["unit"] == "GB/s":
                    self.assertIn("value_label", experiment)

    def test_no_name_of_a_release_is_lost(self) -> None:
        known = {experiment["name"]: experiment for experiment in self.experiments}
        for row in self.released_rows():
            experiment = known[row["experiment"]]
            self.assertIn(row["variant"], [variant["name"] for variant in experiment["variants"]])
            axes = [axis["name"] for axis in experiment["axes"]]
            self.assertEqual(row["x_name"], axes[0])
            self.assertLessEqual(set(re.findall(r"(\S+)=", row["params"])), set(axes))

    def experiment(self, name: str) -> dict:
        return next(experiment for experiment in self.experiments if experiment["name"] == name)

    def test_the_latency_ladder_resolves_the_largest_caches(self) -> None:
        def latency(size: float, near: float, whole: float) -> str:
            """Each step takes a quarter more than the size at which it starts."""
            first, second = (
                min(max(math.log(size / start, 1.25), 0), 1) for start in (near, whole)
            )
            return str(40 if size < MI / 4 else 300 + 350 * first + 200 * second)

        sizes = self.experiment("global/latency")["axes"][0]["values"]
        for whole, partitions in [(126.5 * MI, 2), (128 * MI, 1), (96 * MI, 1), (72 * MI, 1)]:
            with self.subTest(whole / MI):
                card = make_run()[0] | {"level": "", "l2_bytes": f"{whole:.0f}"}
                near = whole / partitions
                rows = [
                    card
                    | dict.fromkeys(("value", "low", "high"), latency(size, near, whole))
                    | {"x": str(size)}
                    for size in sizes
                ]
                run = json.loads(self.bench("map", "--json", self.save("run.csv", rows)).stdout)
                found = run["runs"][0]["parameters"]
                self.assertEqual(found["l2.partitions"]["value"], partitions)
                for name, size in (("l2.near_bytes", near), ("l2.bytes", whole)):
                    self.assertAlmostEqual(found[name]["value"] / size, 1, delta=0.16)

    def test_the_reduction_of_large_arguments_is_not_taken_for_a_spill(self) -> None:
        def verdict(rows: list[Row]) -> str:
            report = self.bench("report", "--json", self.save("run.csv", rows)).stdout
            return json.loads(report)["runs"][0]["experiments"]["local/spill"]["advice_verdict"]

        rows = [r for r in read(ROOT / "results/h200.csv") if r["experiment"] == "local/spill"]
        for magnitude, sectors, expected in (
            ("1000000", "1", "depends"),
            ("3", "1", "holds"),
            ("3", "0", "no-longer"),
        ):
            changed = {"params": f"magnitude={magnitude}", "local_sectors": sectors}
            run = [row | changed if row["params"] == changed["params"] else row for row in rows]
            self.assertEqual(verdict(run), expected)


if __name__ == "__main__":
    main()
