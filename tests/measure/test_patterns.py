"""`bench pattern` and `bench tile` as they measure. fake_pattern_kernels.c has their kernels."""

import json
import shutil

from bench_case import main
from fake_case import FakeCase, Run

TILE = ("tile", "32x32", "--access=load:4:warp,lane", "--access=load:4:lane,warp")
GLOBAL = ("pattern", "--space=global", "--count=16Mi")


class Patterns(FakeCase):
    def ask(self, *arguments: str, status: int = 0, **fake: str) -> Run:
        return self.command(*arguments, "--out=out.csv", "--counters=off", status=status, **fake)

    def test_timing_alone_gives_wavefronts_and_rows(self) -> None:
        run = self.ask("pattern", "lane * 32", "lane*(warp+1)", "lane*32", "--json")
        patterns = json.loads(run.stdout)["patterns"]
        self.assertEqual([p["measured"]["wavefronts"] for p in patterns], [32, 2.5, 32])
        self.assertEqual(run.column("variant"), ["lane*32", "lane*(warp+1)"])
        self.assertEqual(run.column("experiment")[0], "pattern/shared")

    def test_a_rare_request_is_measured_with_its_share(self) -> None:
        run = self.ask("pattern", "k==63?lane*32:lane", "--loop=64", "--threads=1024", "--json")
        measured = json.loads(run.stdout)["patterns"][0]["measured"]
        self.assertAlmostEqual(measured["wavefronts"], 1 + 31 / 64, places=4)

    def test_a_broadcast_is_not_over_the_limit(self) -> None:
        self.assertEqual(self.ask("pattern", "0", wavefronts="0.5").column("flags"), [""])

    def test_the_measurement_stands_against_the_prediction(self) -> None:
        self.assert_says(
            self.ask("pattern", "lane*33", wavefronts="3").stdout,
            "lane*33: 3 wavefronts per request",
            "differs from the prediction of 1, and the measurement stands",
        )
        self.assert_says(self.ask(*TILE).stdout, "The GPU confirms")
        text = self.ask(*TILE, wavefronts="3").stdout
        self.assert_says(text, "load:4:lane,warp, warp < 32 1 3 3 3", "The measurement stands")
        self.assertNotIn("confirms", text)
        self.assertNotIn("free of conflicts", text)

    def test_a_wrong_kernel_gets_no_figure(self) -> None:
        run = self.ask("pattern", "lane", "lane*2", "--json", status=1, wrong="repeat 8")
        self.assertEqual(
            ["measured" in p for p in json.loads(run.stdout)["patterns"]], [True, False]
        )
        run = self.ask(*GLOBAL, "i*2", status=1, wrong="access i?2")
        self.assert_says(run.stdout, "not measured (failed): wrong answer", "(predicted)")

    def test_global_memory_gets_a_share_a_level_and_a_control(self) -> None:
        text = self.ask(*GLOBAL, "i*8").stdout
        self.assert_says(
            text, "250 GB/s of useful bytes: 12% of a contiguous access, served by DRAM"
        )
        self.assertNotIn("may be what was measured", text)
        self.assert_says(
            self.ask(*GLOBAL, "i*8", index_us="260").stdout, "may be what was measured"
        )

    def test_a_small_case_times_only_the_launch(self) -> None:
        self.assert_says(
            self.ask("pattern", "--space=global", "--count=99", "i").stdout, "only the launch"
        )
        suite = self.save("suite.json", '[{"pattern": [1, 2], "count": 3}]')
        self.assert_says(self.ask("pattern", "--spatter", suite).stdout, "only the launch")

    def test_a_list_is_measured_sorted_too(self) -> None:
        name = self.save("list.txt", "".join(f"{i % 32 * 16384 + i // 32}\n" for i in range(2**19)))
        run = self.ask("pattern", "--indices", name, "--row=4", slow="access *", slowdown="4")
        self.assertEqual(run.column("variant"), ["as-given", "sorted", "contiguous"])
        self.assert_says(run.stdout, "Sorting the list makes its accesses 2.0 times as fast")
        self.assert_refused("pattern", "--indices", name, "--out", name, saying="would overwrite")

    def test_the_file_is_reported_and_compared(self) -> None:
        arguments = ("pattern", "--", "-lane+31", "min(lane,9)<<5|0")
        for name, wavefronts in (("a.csv", "1"), ("b.csv", "2")):
            self.command(arguments[0], "--out", name, *arguments[1:], wavefronts=wavefronts)
        self.assertIn("'-lane+31", (self.folder / "a.csv").read_text())
        self.assert_says(
            self.command("compare", "a.csv", "b.csv", "--cases").stdout, "min(lane,9)<<5|0"
        )
        self.command("report", "a.csv", "--out", "page", status=0 if shutil.which("gnuplot") else 1)
        page = (self.folder / "page/index.html").read_text()
        self.assertEqual(page.count("<figure class=request>"), 1)
        self.assertIn(
            "min(lane,9)&#60;&#60;5|0</code>: its worst request takes 10 wavefronts", page
        )
        self.assertEqual(page.count("<td class=waits>"), 9)

    def test_bad_input_never_reaches_the_gpu(self) -> None:
        self.assert_refused("pattern", "lane", "1/lane", saying="divides by zero")
        self.assert_refused("pattern", *map(str, range(300)), saying="at most 255 patterns")


if __name__ == "__main__":
    main()
