"""A program that uses only <membench/measure.h> gets nothing more from the library.

The arguments are such a program, and one that uses the suite.
"""

import re
import subprocess
import sys
import unittest
from pathlib import Path

HEADER = Path(__file__).resolve().parents[2] / "include/membench/measure.h"
DECLARED = set(re.findall(r"\b(mb_\w+)\(", HEADER.read_text()))
INTRUSIVE = {
    *("fork", "vfork", "posix_spawn", "popen", "system"),
    *("signal", "sigaction", "sched_setaffinity"),
    *("exit", "_exit", "_Exit", "quick_exit", "err", "errx"),
}


def symbols_of(program: str) -> set[str]:
    listing = subprocess.check_output(["nm", "--extern-only", "--portability", program], text=True)
    return set(re.findall(r"^\w+", listing, re.MULTILINE))


def beyond_the_core(symbols: set[str]) -> set[str]:
    return {name for name in symbols - DECLARED if name.startswith("mb_") or name in INTRUSIVE}


class Linking(unittest.TestCase):
    def test_it_links_nothing_of_the_suite_and_cannot_fork_take_signals_or_exit(self) -> None:
        symbols = symbols_of(sys.argv[1])
        self.assertEqual(beyond_the_core(symbols), set())
        self.assertTrue("mb_time" in symbols)

    def test_a_program_with_the_suite_would_not_pass(self) -> None:
        found = beyond_the_core(symbols_of(sys.argv[2]))
        self.assertLessEqual({"mb_register", "fork", "sigaction", "exit"}, found)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
