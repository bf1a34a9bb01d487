"""The instructions on which global/gather, global/layout and global/hints rest their answers."""

import sys
import unittest
from pathlib import Path

from compiled import Kernel, named, read_ptx

KERNELS = read_ptx(Path(sys.argv[1]))
ARCH = KERNELS[0].arch

LOAD = r"ld\.global"
STORE = r"st\.global"
VECTOR = r"\S*\.v4\.[bu]32"


def counts(kernel: Kernel, *patterns: str) -> list[int]:
    return [len(kernel.having(pattern)) for pattern in patterns]


def only(name: str) -> Kernel:
    return named(KERNELS, name)[0]


class Gather(unittest.TestCase):
    def test_a_piece_is_one_access_of_its_width(self) -> None:
        for function in ["gather_rows", "scatter_rows"]:
            with self.subTest(function):
                patterns = [LOAD, LOAD + VECTOR, STORE, STORE + VECTOR]
                self.assertEqual(counts(only(f"{function}<uint4, 2u>"), *patterns), [4, 2, 2, 2])
                words = only(f"{function}<unsigned int, 8u>")
                self.assertEqual(counts(words, *patterns), [16, 0, 8, 0])

    def test_no_branch_keeps_the_loads_apart(self) -> None:
        for kernel in named(KERNELS, "gather_rows<*") + named(KERNELS, "scatter_rows<*"):
            self.assertEqual(kernel.having("bra"), [], kernel.name)


class Layout(unittest.TestCase):
    def test_only_aligned_records_are_read_four_fields_at_once(self) -> None:
        for function, expected in [
            ("fold_columns", [32, 0]),
            ("fold_records", [32, 0]),
            ("fold_aligned_records", [8, 8]),
            ("fold_staged_records", [8, 8]),
        ]:
            with self.subTest(function):
                self.assertEqual(
                    counts(only(f"{function}<32u, 1u>"), LOAD, LOAD + VECTOR), expected
                )

    def test_staged_records_pass_through_shared_memory(self) -> None:
        kernel = only("fold_staged_records<32u, 1u>")
        self.assertEqual(counts(kernel, r"st\.shared" + VECTOR, r"ld\.shared" + VECTOR), [8, 8])

    def test_fields_stay_in_registers(self) -> None:
        for kernel in named(KERNELS, "fold_*"):
            self.assertEqual(kernel.having(r"(ld|st)\.local"), [], kernel.name)


class Hints(unittest.TestCase):
    PATTERNS = (r"ld\.global\.cs", r"st\.global\.cs", r"ld\.global\S*L2::cache_hint")

    def test_plain_accesses_have_no_hint(self) -> None:
        self.assertEqual(counts(only("copy_and_look_up<NoHints, 1u>"), *self.PATTERNS), [0, 0, 0])

    def test_streaming_hints_are_on_the_stream_alone(self) -> None:
        kernel = only("copy_and_look_up<StreamingHints, 1u>")
        self.assertEqual(counts(kernel, *self.PATTERNS), [1, 1, 0])

    def test_a_stream_that_is_only_read_stores_nothing(self) -> None:
        kernel = only("read_and_look_up<StreamingHints, 1u>")
        self.assertEqual(counts(kernel, r"ld\.global\.cs", STORE), [1, 0])

    @unittest.skipIf(ARCH < 80, "built for older GPUs only")
    def test_the_table_is_evicted_last(self) -> None:
        kernel = only("copy_and_look_up<EvictionPriorities, 1u>")
        self.assertEqual(counts(kernel, *self.PATTERNS), [1, 1, 1])
        self.assertTrue(kernel.having(r"createpolicy\S*evict_last"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
