"""The built-in experiments' descriptors, beyond what bench itself checks at start-up."""

import json
import re

from bench_case import BenchCase, main
from synthetic import ROOT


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


if __name__ == "__main__":
    main()
