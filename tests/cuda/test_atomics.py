"""The instructions on which the answers about atomics, histograms and sums rest."""

import shutil
import sys
import unittest
from pathlib import Path

from compiled import named, read_ptx, read_sass

if not (shutil.which("cuobjdump") and shutil.which("nvdisasm")):
    print("needs cuobjdump and nvdisasm")
    sys.exit(77)

BENCH = Path(sys.argv[1])
HISTOGRAMS = ["count_in_[gs]*", "count_per_lane<*", "count_with_cache", "count_narrowly<*"]
KERNELS = read_sass(
    BENCH, read_ptx(BENCH), "add_to_global<*", "add_to_shared<*", *HISTOGRAMS, "sum_tiles<*, 8u>"
)

PLAINLY, COMBINED, BY_RED, ONE, IN_HALVES = (f"(AddMethod){i}" for i in range(5))
TREE, SHUFFLES, REDUX, ATOMICS, SHUFFLES_AND_ATOMIC = (f"(ReduceMethod){i}" for i in range(5))

GLOBAL_ADD = r"REDG?\.E\.ADD"  # it fetches no old value
GLOBAL_SWAP = r"ATOMG?\.E\.CAS"
SHARED_ADD = r"ATOMS\.(ADD|POPC\.INC)"
SHARED_SWAP = r"ATOMS\.CAS"
ANY_ATOMIC = r"ATOM|REDG?\."


class Atomics(unittest.TestCase):
    def check(self, glob: str, has: str, lacks: str | None = None, from_arch: int = 75) -> None:
        for kernel in named(KERNELS, glob):
            if kernel.arch >= from_arch:
                with self.subTest(kernel=kernel.name, arch=kernel.arch):
                    self.assertTrue(kernel.having(has), has)
                    self.assertEqual(kernel.having(lacks) if lacks else [], [])

    def test_l2_adds_integers_floats_and_vectors(self) -> None:
        for name in ["unsigned*", "float", "double"]:
            self.check(f"add_to_global<{name}, *", GLOBAL_ADD, "ATOM")
        for width in [2, 4]:
            self.check(f"add_to_global<float{width}, *", rf"{GLOBAL_ADD}\.F32x{width}", "ATOM", 90)

    def test_l2_adds_pairs_of_16_bit_numbers(self) -> None:
        self.check(f"add_to_global<__half2, {PLAINLY}>", r"\S+ADD\.F16x2", GLOBAL_SWAP)
        self.check("add_to_global<__nv_bfloat162, *", r"\S+ADD\.BF16x2", GLOBAL_SWAP, 90)
        self.check(f"add_to_global<__half2, {BY_RED}>", GLOBAL_ADD, "ATOM")
        self.check(f"add_to_global<__nv_bfloat16, {BY_RED}>", GLOBAL_ADD, "ATOM", 90)

    def test_a_single_bfloat16_is_a_loop(self) -> None:
        self.check(f"add_to_*<__nv_bfloat16, {PLAINLY}*", r"ATOM\S+CAS", GLOBAL_ADD, 80)

    def test_shared_memory_adds_only_32_bit_integers(self) -> None:
        self.check(f"add_to_shared<unsigned int, {PLAINLY}, 0u>", r"ATOMS\.ADD", SHARED_SWAP)
        self.check(f"add_to_shared<*, {IN_HALVES}, 0u>", r"ATOMS\.ADD", SHARED_SWAP)
        for name in ["unsigned long long", "float", "double", "__half2"]:
            self.check(f"add_to_shared<{name}, {PLAINLY}, 0u>", SHARED_SWAP, SHARED_ADD)

    def test_increments_count_their_lanes(self) -> None:
        for glob in [f"add_to_shared<*, {ONE}, 0u>", "count_in_shared<unsigned char>"]:
            self.check(glob, r"ATOMS\.POPC\.INC", from_arch=80)

    def test_only_the_combined_forms_look_for_peers(self) -> None:
        self.check(f"add_to_global<*, {COMBINED}>", "MATCH")
        self.check(f"add_to_shared<*, {COMBINED}, 0u>", "MATCH")
        self.check(f"add_to_shared<*, {COMBINED}, [1-9]*", "VOTE", "MATCH")
        self.check(f"add_to_*<float, {PLAINLY}*", ANY_ATOMIC, "MATCH")

    def test_histograms_load_16_bytes_and_do_not_spill(self) -> None:
        for glob in HISTOGRAMS:
            self.check(glob, r"LDG\.E\.128", "STL")

    def test_narrow_counters_need_no_loop(self) -> None:
        self.check("count_narrowly<*", r"ATOMS\.ADD", SHARED_SWAP)

    def test_sums_differ_in_how_a_block_adds_up(self) -> None:
        self.check(f"sum_tiles<*, {TREE}, 8u>", "LDS", f"SHFL|REDUX|{ANY_ATOMIC}")
        self.check(f"sum_tiles<*, {SHUFFLES}, 8u>", "SHFL", f"REDUX|{ANY_ATOMIC}")
        self.check(f"sum_tiles<*, {REDUX}, 8u>", "REDUX", f"SHFL|{ANY_ATOMIC}", 80)
        self.check(f"sum_tiles<float, {ATOMICS}, 8u>", SHARED_SWAP, "SHFL|REDUX")
        self.check(f"sum_tiles<*, {SHUFFLES_AND_ATOMIC}, 8u>", GLOBAL_ADD, "ATOMS")

    def test_the_compiler_combines_integers_that_go_to_one_address(self) -> None:
        self.check(f"sum_tiles<unsigned int, {ATOMICS}, 8u>", "REDUX|SHFL", SHARED_SWAP)

    def test_sums_load_16_bytes(self) -> None:
        self.check("sum_tiles<*", r"LDG\.E\.128")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
