"""The tile kernels hold the instructions that they are about, on every architecture."""

import shutil
import sys
import unittest
from pathlib import Path

from compiled import Kernel, named, read_ptx, read_sass

if not (shutil.which("cuobjdump") and shutil.which("nvdisasm")):
    print("needs cuobjdump and nvdisasm")
    sys.exit(77)

BENCH = Path(sys.argv[1])
KERNELS = read_ptx(BENCH)

PLAIN_LOAD = r"LDG\b"
ASYNC_COPY = r"LDGSTS\.E\.BYPASS\S*\.128"
TENSOR_COPY = r"UTMALDG\.2D"
MULTICAST = r"UTMALDG\.2D\.MULTICAST"


def assembled(glob: str, from_arch: int = 0) -> list[Kernel]:
    return [code for code in read_sass(BENCH, KERNELS, glob) if code.arch >= from_arch]


class Tiles(unittest.TestCase):
    def test_fragments_come_by_ldmatrix_alone(self) -> None:
        for transposed, load in [("false", r"LDSM\.16\.M88\.4"), ("true", r"LDSM\.16\.MT88\.4")]:
            for kernel in assembled(f"load_fragments<*, {transposed}>"):
                with self.subTest(kernel=kernel.name, arch=kernel.arch):
                    self.assertEqual(len(kernel.having(load)), 4)
                    self.assertEqual(kernel.having("LDS"), kernel.having(load))

    def test_async_copies_take_16_bytes_past_l1(self) -> None:
        for kernel in assembled("tiles_by_async_copy<128u, 4u>", 80):
            with self.subTest(arch=kernel.arch):
                self.assertTrue(kernel.having(ASYNC_COPY))
                self.assertEqual(kernel.having("LDGSTS"), kernel.having(ASYNC_COPY))
                self.assertEqual(kernel.having(f"{PLAIN_LOAD}|STS|{TENSOR_COPY}"), [])

    def test_a_tile_takes_one_tensor_copy(self) -> None:
        for kernel in assembled("tiles_by_[tp]*_copy<128u, 4u>", 90):
            with self.subTest(kernel=kernel.name, arch=kernel.arch):
                self.assertEqual(len(kernel.having(TENSOR_COPY)), 1)
                self.assertEqual(kernel.having(f"{PLAIN_LOAD}|LDGSTS|{MULTICAST}"), [])

    def test_multicast_is_one_instruction_where_the_hardware_has_it(self) -> None:
        for kernel in assembled("tiles_by_multicast<128u, 4u>", 90):
            if kernel.arch < 120:
                self.assertEqual(len(kernel.having(MULTICAST)), 1, kernel.arch)

    def test_reads_are_fenced_before_a_tensor_copy_may_overwrite_them(self) -> None:
        for glob in ["tiles_by_tensor_copy<*", "tiles_by_paced_copy<*", "tiles_by_multicast<*"]:
            for kernel in named(KERNELS, glob) if KERNELS[0].arch >= 90 else []:
                fences = kernel.having(r"fence\.proxy\.async")  # the first is for the new barriers
                self.assertGreaterEqual(len(fences), 2, kernel.name)

    def test_tiles_are_read_in_vectors(self) -> None:
        for kernel in assembled("tiles_by_*<128u, 4u>", 90):
            with self.subTest(kernel=kernel.name, arch=kernel.arch):
                self.assertTrue(kernel.having(r"LDS\.128"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
