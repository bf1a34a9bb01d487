"""Saved comparisons, as bench reads them."""

import json
import shutil
import unittest

import membench
from bench_case import AWKWARD_LABEL, BenchCase, main, read
from package_case import doubling, numbers


def contest(count: int = 1024, slow: str = "plain", fast: str = "tuned") -> membench.Comparison:
    functions = {slow: doubling(30), fast: doubling(10), "broken": lambda x: 3 * x}
    return membench.compare(functions, args=(numbers(count),), bytes=8 * count, caches="warm")


class Save(BenchCase):
    def setUp(self) -> None:
        super().setUp()
        self.path = self.folder / "norm.csv"

    def test_the_rows_hold_the_figures_and_no_time_for_a_wrong_callable(self) -> None:
        contest().save(self.path, "norm")
        columns = "experiment", "variant", "x", "value", "unit", "status"
        self.assertEqual(
            [[row[column] for column in columns] for row in read(self.path)],
            [
                ["python/norm", "plain", "8192", "30.0", "us", "ok"],
                ["python/norm", "tuned", "8192", "10.0", "us", "ok"],
                ["python/norm", "broken", "8192", "", "us", "failed"],
            ],
        )

    def test_the_report_has_them_as_text_and_json(self) -> None:
        contest().save(self.path, "norm")
        result = self.bench("report", "norm.csv", "--text")
        self.assertEqual(result.stderr, "")
        self.assert_says(result.stdout, "python/norm", "plain", "tuned", "30.0", "10.0", "broken")
        self.assertIn(
            "python/norm", str(json.loads(self.bench("report", "norm.csv", "--json").stdout))
        )

    @unittest.skipUnless(shutil.which("gnuplot"), "needs gnuplot")
    def test_one_size_and_several_are_drawn(self) -> None:
        for counts in [[1024], [256, 1024, 4096]]:
            membench.save(self.path, map(contest, counts))
            out = self.folder / str(len(counts))
            self.assertEqual(
                self.bench("report", "norm.csv", "--out", out.name).stderr.count("gnuplot"), 0
            )
            self.assertTrue(any("tuned" in chart.read_text() for chart in out.rglob("*.svg")))

    def test_names_stay_text(self) -> None:
        for name in ["=x", "-O3", "@a", "+1", "'q", 'a,"b"', AWKWARD_LABEL]:
            with self.subTest(name):
                contest(fast=name).save(self.path)
                self.assertNotIn(read(self.path)[1]["variant"][0], "=+-@")
                text = self.bench("report", "norm.csv", "--text").stdout
                self.assertIn(f" {name} ", " ".join(text.split()))
        self.bench("report", "norm.csv", "--out", "page")
        self.assertNotIn('<b>"a', (self.folder / "page/index.html").read_text())
        self.assertEqual(list(self.folder.rglob("ran")), [])

    def test_earlier_results_are_kept(self) -> None:
        contest().save(self.path)
        earlier = self.path.read_text()
        contest(256).save(self.path)
        self.assertEqual((self.folder / "norm.csv~").read_text(), earlier)
        self.assertEqual(read(self.path)[0]["x"], "2048")

    def test_a_foreign_file_is_never_replaced(self) -> None:
        comparison = contest()
        for foreign in [b"name,value\na,1\n", b"\x93NUMPY\xff\x00"]:
            for files in [
                {"norm.csv": foreign},
                {"norm.csv": self.EARLIER.encode(), "norm.csv~": foreign},
            ]:
                for name, content in files.items():
                    self.save(name, content)
                with self.assertRaisesRegex(FileExistsError, "no result file"):
                    comparison.save(self.path)
                self.assertEqual({name: (self.folder / name).read_bytes() for name in files}, files)

    def test_what_would_not_open_is_refused(self) -> None:
        for comparisons, name in [([], "a"), ([contest()] * 2, "a"), ([contest()], "../a")]:
            with self.assertRaises(ValueError):
                membench.save(self.path, comparisons, name)
        self.assertFalse(self.path.exists())


if __name__ == "__main__":
    main()
