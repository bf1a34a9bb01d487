"""Patterns and tiles from Python. These are predictions, so they hold on any machine."""

import os
import sys
import tempfile
import unittest
from pathlib import Path

import membench

TRANSPOSE = ["store:4:warp,lane", "load:4:lane,warp"]


class Patterns(unittest.TestCase):
    def test_each_expression_gets_its_cost(self) -> None:
        bad, good = membench.pattern("lane*32", "-lane+31", predict=True)
        self.assertEqual((bad.predicted["wavefronts"], good.predicted["wavefronts"]), (32, 1))
        self.assertIsNone(bad.measured)
        self.assertIn("lane*32 (predicted): 32 wavefronts per request", repr(bad))

    def test_a_list_is_compared_with_itself_sorted(self) -> None:
        indices = [i % 32 * 8 + i // 32 for i in range(256)]
        given, ordered = membench.pattern(indices=indices, predict=True)
        self.assertEqual((given.predicted["sectors"], ordered.predicted["sectors"]), (32, 4))
        self.assertIn("from 32 to 4 sectors", repr(given))
        self.assertRaises(TypeError, membench.pattern, indices=[[1, 2]], predict=True)

    def test_a_mistake_is_a_value_error_with_its_place(self) -> None:
        with self.assertRaisesRegex(ValueError, r"^at column 6 .*\n  lane\*\n {7}\^$"):
            membench.pattern("lane*")
        self.assertRaisesRegex(
            ValueError, "read-only", membench.pattern, "0", space="constant", op="store"
        )
        self.assertRaisesRegex(ValueError, "of the index", membench.pattern, "--help")

    def test_a_layout_can_be_used_in_python(self) -> None:
        tile = membench.tile((32, 32), TRANSPOSE, predict=True)
        best = tile.layouts[0]
        self.assertEqual((best.cute, best.bytes, best.wavefronts), ("Swizzle<5,0,5>", 4096, [1, 1]))
        self.assertEqual(eval(best.index, {"row": 3, "col": 1}), 98)
        self.assertIn("Swizzle the tile", repr(tile))

    def test_no_file_is_left(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            self.addCleanup(os.chdir, Path.cwd())
            os.chdir(folder)
            self.assertEqual(membench.pattern("lane")[0].predicted["wavefronts"], 1)
            self.assertEqual(list(Path(folder).iterdir()), [])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
