"""What PTX cannot show, because the assembler decides it for each architecture."""

import re
import shutil
import sys
import unittest
from itertools import pairwise
from pathlib import Path

from compiled import Kernel, read_ptx, read_sass

if not (shutil.which("cuobjdump") and shutil.which("nvdisasm")):
    print("needs cuobjdump and nvdisasm")
    sys.exit(77)

BENCH = Path(sys.argv[1])
KERNELS = read_ptx(BENCH)


def assembled(glob: str) -> list[Kernel]:
    return read_sass(BENCH, KERNELS, glob)


def registers_of(instruction: str) -> list[str]:
    """The one written comes first."""
    return re.findall(r"\bR\d+", instruction)


class Sass(unittest.TestCase):
    def test_global_and_ldg_are_different_instructions(self) -> None:
        for glob, read_only_loads in [("look_up<*PlainLoad*", 0), ("look_up<*ReadOnlyLoad*", 1)]:
            for kernel in assembled(glob):
                with self.subTest(kernel=kernel.name, arch=kernel.arch):
                    self.assertEqual(len(kernel.having("LDG")), 2)  # the query, and a key
                    self.assertEqual(len(kernel.having(r"LDG\S*\.CONSTANT")), read_only_loads)

    def test_no_bisection_is_held_back_by_spills(self) -> None:
        for kernel in assembled("look_up_together<double, Bisection<*"):
            self.assertEqual(kernel.having("LDL|STL"), [], (kernel.name, kernel.arch))

    def test_the_index_has_all_the_registers_that_turing_can_spare(self) -> None:
        for kernel in assembled("look_up_staged<double, *"):
            if kernel.arch == 75:
                self.assertEqual(kernel.having("LDL|STL"), [], kernel.name)

    def test_fixed_addresses_take_at_most_one_request_per_two_words(self) -> None:
        for kernel in assembled("read_fixed<128u>"):
            with self.subTest(arch=kernel.arch):
                self.assertEqual(len(kernel.having("FADD")), 128)
                self.assertLessEqual(len(kernel.having(r"LDC\b.*c\[0x3\]")), 64)

    def test_each_load_of_a_chase_takes_what_the_last_one_gave(self) -> None:
        for space, load in [
            ("global", "LDG"),
            ("texture", "TLD"),
            ("local", "LDL"),
            ("shared", "LDS"),
            ("constant", r"LDC \w+, c\[0x3\]"),
        ]:
            for kernel in assembled(f"chase_{space}"):
                with self.subTest(space=space, arch=kernel.arch):
                    code = kernel.instructions
                    start, end = (i for i, text in enumerate(code) if "SR_CLOCKLO" in text)
                    loads = [i for i in range(start, end) if re.match(load, code[i])]
                    self.assertGreaterEqual(len(loads), 32)
                    for first, second in pairwise(loads):
                        loaded = registers_of(code[first])[0]
                        self.assertEqual(registers_of(code[second])[1], loaded)
                        for text in code[first + 1 : second]:
                            self.assertNotIn(loaded, registers_of(text), text)

    def test_static_indices_stay_in_registers(self) -> None:
        for kernel in assembled("use_registers<64u>"):
            self.assertEqual(kernel.having("LDL|STL"), [], kernel.arch)

    def test_a_shared_array_is_not_limited_by_the_issue_rate(self) -> None:
        for kernel in assembled("use_array<(ArrayKind)3, 64u>"):
            loads = [i for i, text in enumerate(kernel.instructions) if text.startswith("LDS")]
            self.assertLess((loads[-1] - loads[0]) / len(loads), 2.5, kernel.arch)

    def test_the_sweep_of_live_values_reaches_spills(self) -> None:
        for kernel in assembled("sum_function<(MathFunction)0, true, 8u>"):
            self.assertEqual(kernel.having("STL"), [], kernel.arch)
        for kernel in assembled("sum_function<(MathFunction)0, true, 48u>"):
            self.assertTrue(kernel.having("STL"), kernel.arch)

    def test_spills_move_to_shared_memory_or_vanish(self) -> None:
        for kernel in assembled("sum_without_cap<true, 48u>"):
            self.assertEqual(kernel.having("STL|STS"), [], kernel.arch)
        for kernel in assembled("sum_with_shared_spills<true, 32u>"):
            if kernel.having("MUFU"):  # it is empty before CUDA 13.0
                self.assertTrue(kernel.having("STS"), kernel.arch)

    def test_the_loads_of_a_round_are_all_in_flight(self) -> None:
        for loads, is_ordered in [(8, "true"), (32, "false")]:
            for kernel in assembled(f"keep_in_flight<{loads}u, {is_ordered}>"):
                with self.subTest(loads=loads, arch=kernel.arch):
                    targets = {registers_of(text)[0] for text in kernel.having(r"LDG\S*\.128")}
                    self.assertEqual(len(targets), loads)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
