"""Predictions against the GPU. With TABLE=FILE, the shared patterns' figures are saved there."""

import csv
import json
import os
import random
import tempfile
from pathlib import Path

from gpu_case import GpuCase, main, run_bench
from random_patterns import SHARED_ACCESSES, WIDTHS, any_expression, lane_patterns

PATTERNS_PER_ACCESS = 140
TILES = (
    "32x32 --bytes 4 --access store:4:warp,lane --access load:4:lane,warp",
    "64x64 --bytes 2 --access store:16:tid/8,tid%8*8 --access ldmatrix:16:lane%16,lane/16*8",
    "128x64 --bytes 1 --access store:16:tid/4,tid%4*16 --access ldmatrix:16:lane%16,lane/16*16",
    "32x32 --bytes 8 --access store:16:tid/16,tid%16*2 --access load:8:lane/4,lane%4+4*k",
)


class Patterns(GpuCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def ask(self, options: str, *more: str) -> dict:
        """Every case must be right, and not refuted."""
        out = self.folder / "out.csv"
        result = run_bench(*options.split(), *more, "--device=0", "--json", f"--out={out}")
        self.assertTrue(result.stdout, result.stderr)
        with out.open(newline="") as file:
            self.assert_sound(list(csv.DictReader(file)))
        return json.loads(result.stdout)

    def measured(self, options: str, *more: str) -> list[dict]:
        return [p for p in self.ask(f"pattern {options}", *more)["patterns"] if "measured" in p]

    def test_shared_wavefronts_are_as_predicted(self) -> None:
        table = [("op", "bytes", "index", "timed", "counted")]
        for op, width in SHARED_ACCESSES:
            texts = lane_patterns(f"{op} {width}", PATTERNS_PER_ACCESS)
            for p in self.measured(f"--op {op} --bytes {width} --threads 32", *texts):
                timed, counted = p["measured"]["wavefronts"], p["measured"].get("counted", -1)
                table.append((op, width, p["index"], timed, round(counted, 2)))
                with self.subTest(table[-1]):
                    self.assertEqual(timed, p["predicted"]["wavefronts"])
        self.assertGreater(len(table), 1000)
        with Path(os.environ.get("TABLE", os.devnull)).open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(table)

    def test_constant_memory_serves_one_address_at_a_time(self) -> None:
        for width in WIDTHS:
            texts = [f"({text})%64" for text in lane_patterns(f"constant {width}", 12)]
            for p in self.measured(f"--space constant --bytes {width}", *texts):
                with self.subTest(width=width, index=p["index"]):
                    self.assertEqual(p["measured"]["addresses"], p["predicted"]["addresses"])

    def test_sectors_are_as_predicted(self) -> None:
        """The count leaves a block, a batch and a warp unfinished."""
        accesses = [("global", op, width) for op, width in SHARED_ACCESSES if "matrix" not in op]
        for space, op, width in accesses + [("texture", "load", width) for width in WIDTHS]:
            texts = [f"{text}+i/32*2048" for text in lane_patterns(f"{space} {op} {width}", 6)]
            options = f"--space {space} --op {op} --bytes {width} --count 100013"
            self.assertTrue(self.measured(options, *texts, "0") or width == 16)

    def test_the_compiled_index_is_the_interpreted_one(self) -> None:
        rng, texts = random.Random(1), ["i*2654435761%1000003", "(i<<33)/77777777777%999"]
        options = "--space global --count 50000 --threads 96 --loop 5"
        while len(texts) < 40:
            text = f"({any_expression(rng, 5, ('lane', 'warp', 'tid', 'block', 'i', 'k'))})&65535"
            if (
                len(text) > 60
                and not run_bench("pattern", text, "--predict", *options.split()).returncode
            ):
                texts.append(text)
        self.assertEqual(len(self.measured(options, *texts)), len(texts))

    def test_a_list_and_its_rows(self) -> None:
        rng = random.Random(2)
        path = self.folder / "indices.txt"
        path.write_text("".join(f"{rng.randrange(50000)}\n" for _ in range(70001)))
        for options in ("", "--row 24", "--op store", "--op atomic", "--space shared"):
            given, ordered = self.measured(f"--indices {path} {options}")
            unit = "wavefronts" if "shared" in options else "sectors"
            self.assertGreater(given["predicted"][unit], ordered["predicted"][unit])

    def test_each_kernel_of_spatter(self) -> None:
        sides = {"pattern": "MS1:9:2,3:20", "pattern-gather": [8, 0, 1], "pattern-scatter": "2,2,5"}
        kernels = ("gather", "scatter", "gs", "multigather", "multiscatter")
        cases = [{"kernel": kernel, "count": 9999, "wrap": 3} | sides for kernel in kernels]
        cases.append({"kernel": "scatter", "pattern": "UNIFORM:1031:3:7", "wrap": 2})
        (self.folder / "suite.json").write_text(json.dumps(cases))
        self.assertEqual(len(self.measured(f"--spatter {self.folder}/suite.json")), len(cases))

    def test_a_broken_kernel_is_noticed(self) -> None:
        """Where the result is the same, it takes the counters. disguise.c does the damage."""
        out = self.folder / "out.csv"
        for options, verdicts in {
            "--space global --count 999 --op load i": ["failed"] * 2,
            "--space global --count 999 --op atomic i": ["failed"] * 2,
            "--space global --count 993 --op store 0": ["refuted", "failed"],
            "--op load lane": ["failed"],
            "--op store lane": ["refuted"],
        }.items():
            run_bench(
                "pattern",
                *options.split(),
                "--device=0",
                f"--out={out}",
                LOST_ACCESSES=1,
                LOST_REPEATS=64,
            )
            with out.open(newline="") as file:
                for row, verdict in zip(csv.DictReader(file), verdicts, strict=True):
                    if verdict == "failed" or row["l2_sectors"]:
                        self.assertIn(verdict, (row["status"], row["evidence"]), options)

    def test_the_chosen_layouts_have_no_conflict(self) -> None:
        for tile in TILES:
            best, *_, plain = self.ask(f"tile {tile}")["layouts"]
            self.assertEqual(best["measured_wavefronts"], best["ideal_wavefronts"], tile)
            self.assertGreater(sum(plain["measured_wavefronts"]), sum(best["measured_wavefronts"]))


if __name__ == "__main__":
    main()
