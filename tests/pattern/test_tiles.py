"""The layouts that `bench tile` finds."""

import random
import re

from bench_case import main
from pattern_case import PatternCase


class Tiles(PatternCase):
    def layouts(self, shape: str, element: int, *accesses: str) -> list[dict]:
        return self.ask(f"tile {shape} --bytes {element}", *(f"--access={a}" for a in accesses))[
            "layouts"
        ]

    def test_a_swizzle_beats_the_padding_that_is_as_good(self) -> None:
        layouts = self.layouts(
            "64x64", 2, "store:16:tid/8,tid%8*8", "ldmatrix:16:lane%16,lane/16*8"
        )
        self.assertEqual(
            [(x.get("cute"), x["bytes"], x["wavefronts"]) for x in layouts],
            [("Swizzle<3,3,3>", 8192, [4, 4]), (None, 9216, [4, 4]), (None, 8192, [4, 32])],
        )

    def test_a_layout_that_takes_several_xors(self) -> None:
        accesses = (
            "store:16:lane/4*2,lane%4*2",
            "load:8:lane/4*2,lane%4",
            "store:16:lane/4,lane%4*2",
        )
        best = self.layouts("16x16", 8, *accesses)[0]
        self.assertEqual((best["wavefronts"], best["bytes"]), ([4, 2, 4], 2048))
        self.check_layout(best, 16, 16, 8, 2)

    def test_every_request_counts(self) -> None:
        answer = self.ask("tile 128x128 --access load:4:k<32?0:lane,k<32?lane:warp --loop 64")
        self.assertEqual(answer["layouts"][-1]["wavefronts"], [16.5])

    def test_a_good_plain_layout_is_kept(self) -> None:
        (only,) = self.layouts("32x33", 4, "store:4:warp,lane", "load:4:lane,warp")
        self.assertEqual(only["index"], "row*33 + col")

    def test_it_says_when_no_layout_is_free_of_conflicts(self) -> None:
        answer = self.ask("tile 32x32 --access load:4:lane,0 --access atomic:4:lane/2,0")
        self.assertIn("No layout that was tried is free", answer["answer"])
        self.assertEqual(answer["layouts"][0]["wavefronts"], [1, 2])

    def test_rows_are_padded_to_keep_a_wide_access_aligned(self) -> None:
        answer = self.ask("tile 8x33 --access load:16:lane%8,lane/8*4")
        self.assertEqual(answer["layouts"][0]["index"], "row*36 + col")
        self.assertIn("plain layout is left out", answer["details"][0])

    def check_layout(self, layout: dict, rows: int, columns: int, element: int, unit: int) -> None:
        index = eval(f"lambda row, col: {layout['index']}")
        offsets = {(r, c): index(r, c) for r in range(rows) for c in range(columns)}
        self.assertEqual(len(set(offsets.values())), rows * columns)
        self.assertLess(max(offsets.values()) * element, layout["bytes"])
        for (row, col), offset in offsets.items():
            self.assertEqual(offset - col % unit, offsets[row, col - col % unit])
            self.assertEqual(offset % unit, col % unit)
            if "cute" in layout:
                bits, base, shift = map(int, re.findall(r"\d+", layout["cute"]))
                plain = row * columns + col  # these need no padding to be aligned
                self.assertGreaterEqual(shift, bits)
                self.assertEqual(offset, plain ^ (plain >> shift & (1 << bits) - 1 << base))

    def test_each_printed_index_is_one_to_one_aligned_and_costs_what_is_said(self) -> None:
        rng, forms = random.Random(4), set()
        for _ in range(40):
            element, unit = rng.choice([(1, 16), (2, 8), (2, 2), (4, 1), (4, 4), (8, 1), (8, 2)])
            rows, chunks = rng.choice([32, 33, 48, 64]), rng.choice([2, 4, 6, 8, 9, 16, 24, 32])
            places = [
                (f"lane/{group}*{rng.choice([1, 2, 4])}%{rows}", f"lane%{group}%{chunks}*{unit}")
                for group in rng.sample([1, 2, 4, 8], 2)
            ]
            accesses = [f"load:{element * unit}:{row},{col}" for row, col in places]
            for layout in self.layouts(f"{rows}x{chunks * unit}", element, *accesses):
                with self.subTest(rows=rows, chunks=chunks, accesses=accesses, layout=layout):
                    self.check_layout(layout, rows, chunks * unit, element, unit)
                    index = f"({layout['index']})/{unit}"
                    texts = [
                        index.replace("row", f"({r})").replace("col", f"({c})") for r, c in places
                    ]
                    costs = self.predict(f"--bytes {element * unit}", *texts)
                    self.assertEqual([cost["wavefronts"] for cost in costs], layout["wavefronts"])
                    forms.add((layout["index"].count("^"), "cute" in layout))
        self.assertGreaterEqual(forms, {(0, False), (1, True), (1, False), (2, False)})

    def test_bad_input_is_refused(self) -> None:
        for arguments, *saying in [
            ("32x32 --access load:16:0,lane%8*2", "lane 1 ", "misaligned"),
            ("16x32 --access load:4:lane,0", "lane 16 ", "does not fit the tile"),
            ("8x32 --access load:4:warp,lane --threads 512", "lane 0 of warp 8", "does not fit"),
            ("32x32 --access load:4:lane-1,0", "lane 0 ", "negative"),
            ("32x32 --access load:4:0,8/lane", "lane 0 ", "divides by zero"),
            ("32x32 --access load:4:lane", "OP:BYTES:ROW,COLUMN"),
            ("32x32 --access laod:4:0,0", "Did you mean 'load'"),
            ("32x32 --access ldmatrix:4:0,0", "16 bytes"),
            ("32x32 --access load:2:0,0", "narrower"),
            ("64x64 --access load:4:lane,warp+k --threads 1024 --loop 64", "k=33", "does not fit"),
            ("32x32 --access load:4:lane,(warp+k)%32 --loop 999", "8192 requests"),
            ("32x32 --access load:4:lane,block", "one block"),
            ("32x32", "--access"),
            ("32 --access load:4:0,0", "ROWSxCOLUMNS"),
            ("999x999 --access load:4:0,0", "227 KiB"),
        ]:
            with self.subTest(arguments):
                self.assert_refused(f"tile {arguments}", *saying)


if __name__ == "__main__":
    main()
