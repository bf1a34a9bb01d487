"""The instructions that set the remedies of sync/iterate, local/* and global/few-sms apart."""

import sys
import unittest
from pathlib import Path

from compiled import named, read_ptx

KERNELS = read_ptx(Path(sys.argv[1]))
ARCH = KERNELS[0].arch

FENCE = r"fence|membar"
GRID_BARRIER = r"atom\."


class Neighbours(unittest.TestCase):
    def test_flags_are_released_and_acquired(self) -> None:
        for kernel in named(KERNELS, "steps_with_flags<*"):
            accesses = kernel.having(r"bar\.sync|st\.release\.gpu|ld\.acquire\.gpu")
            order = " ".join(text.split(".")[0] for text in accesses)
            self.assertRegex(order, r"^bar st (ld )+bar$")
            self.assertEqual(kernel.having(rf"{GRID_BARRIER}|ld\.global\.nc"), [])

    def test_an_edge_and_its_step_are_one_atomic_word(self) -> None:
        for kernel in named(KERNELS, "tagged_steps<*"):
            with self.subTest(kernel.name):
                self.assertTrue(kernel.having(r"st\.relaxed\.gpu\S*\.b64"))
                self.assertTrue(kernel.having(r"ld\.relaxed\.gpu\S*\.b64"))
                self.assertEqual(kernel.having(rf"{FENCE}|{GRID_BARRIER}|\w+\.local"), [])

    @unittest.skipIf(ARCH < 90, "built for older GPUs only")
    def test_a_cluster_acquires_what_its_blocks_send(self) -> None:
        for kernel in named(KERNELS, "cluster_steps<*"):
            self.assertTrue(kernel.having(r"st\.async"), kernel.name)
            self.assertTrue(kernel.having(r"mbarrier\.try_wait\S*\.acquire\.cluster"), kernel.name)

    def test_the_whole_warp_waits_for_its_edges(self) -> None:
        for kernel in named(KERNELS, "tagged_steps<*"):
            polls = kernel.having(r"ld\.relaxed\.gpu")
            self.assertEqual(len(kernel.having(r"vote\.sync\.all")), len(polls), kernel.name)

    def test_every_wait_has_a_bound(self) -> None:
        for kernel in named(KERNELS, "steps_with_flags<*") + named(KERNELS, "tagged_steps<*"):
            self.assertTrue(kernel.having("trap"), kernel.name)


class Local(unittest.TestCase):
    def test_the_short_reduction_takes_three_fmas_and_no_conversion(self) -> None:
        (kernel,) = named(KERNELS, "sum_function<(MathFunction)3, *")
        self.assertEqual(len(kernel.having(r"sin\.approx")), 8)
        self.assertEqual(len(kernel.having(r"fma\.rn\.f32")), 3 * 8)
        self.assertEqual(kernel.having(r"cvt\.rni|\w+\.local"), [])

    def test_only_a_plain_reference_copies_the_parameter(self) -> None:
        for glob, has_copy in [
            # For Blackwell, the compiler may see that a large one needs no copy.
            ("pass_reference<*" if ARCH < 100 else "pass_reference<16u>", True),
            ("pass_grid_constant<*", False),
            ("pass_inlined<64u>", False),  # small ones are copied, but only to registers
        ]:
            for kernel in named(KERNELS, glob):
                with self.subTest(kernel.name):
                    self.assertEqual(bool(kernel.having(r"st\.local")), has_copy)


class FewSms(unittest.TestCase):
    @unittest.skipIf(ARCH < 90, "built for older GPUs only")
    def test_no_thread_touches_a_bulk_copys_data(self) -> None:
        (kernel,) = named(KERNELS, "copy_in_bulk")
        self.assertTrue(kernel.having(r"cp\.async\.bulk\.global\.shared"))
        self.assertEqual(kernel.having(r"(ld|st)\.(global|shared)"), [])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
