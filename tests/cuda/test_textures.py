"""The kernels on volumes and formats fetch, load and filter in the ways that their names say."""

import shutil
import sys
import unittest
from dataclasses import replace
from pathlib import Path

from compiled import Kernel, named, read_ptx, read_sass

if not (shutil.which("cuobjdump") and shutil.which("nvdisasm")):
    print("needs cuobjdump and nvdisasm")
    sys.exit(77)

BENCH = Path(sys.argv[1])
KERNELS = read_ptx(BENCH)

FETCH, GATHER = r"TEX\b", r"TLD4\b"


def assembled(glob: str) -> list[Kernel]:
    return read_sass(BENCH, KERNELS, glob)


class Textures(unittest.TestCase):
    def test_every_channel_of_a_texel_is_fetched(self) -> None:
        """A fetch ends with the mask of its channels, unless it has all four."""
        for channels, ending in [(1, ", 0x1"), (2, ", 0x3"), (4, "D")]:
            for kernel in assembled(f"add_up_fetches<(FetchKind)[12], {channels}u>"):
                with self.subTest(kernel=kernel.name, arch=kernel.arch):
                    self.assertTrue(kernel.having(FETCH))
                    self.assertEqual(kernel.having(FETCH), kernel.having(f"{FETCH}.*{ending}$"))

    def test_a_sample_takes_one_fetch_two_gathers_or_eight_loads(self) -> None:
        for method, instruction, count in [
            ("sample_by_tex3d", FETCH, 1),
            ("sample_by_gathers", GATHER, 2),
            ("sample_columns", r"LDG\b", 8),
        ]:
            for kernel in assembled(f"follow_rays<*{method}*, false>"):
                with self.subTest(kernel=kernel.name, arch=kernel.arch):
                    reads = kernel.having(f"{FETCH}|{GATHER}|LDG")
                    self.assertEqual(reads, kernel.having(instruction))
                    self.assertEqual(len(reads), 4 * count)

    def test_loads_round_down_without_a_conversion(self) -> None:
        for glob in ("follow_rays<*", "backproject_*"):
            for kernel in named(KERNELS, glob):
                with self.subTest(kernel.name):
                    self.assertEqual(kernel.having(r"cvt\.r[mz]i"), [])

    def test_a_texel_of_halves_is_one_load(self) -> None:
        for kernel in assembled("backproject_by_loads<Half4, 8u>"):
            with self.subTest(arch=kernel.arch):
                self.assertEqual(kernel.having("LDG"), kernel.having(r"LDG\.E\.64"))

    def test_a_sample_from_a_tile_takes_few_integer_instructions(self) -> None:
        """Left to itself, the compiler spends ten on the four addresses."""
        for kernel in assembled("backproject_in_shared<float, 32u>"):
            places = [i for i, text in enumerate(kernel.instructions) if text.startswith("LDS")]
            between = replace(kernel, instructions=kernel.instructions[places[-96] : places[-1]])
            with self.subTest(arch=kernel.arch):
                self.assertLessEqual(len(between.having("IMAD|IADD|VIADD|LEA")), 3 * 96 / 4)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
