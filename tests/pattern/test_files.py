"""Lists of indices, and suites of Spatter."""

import json
import struct
from runpy import run_path

from bench_case import main
from pattern_case import PatternCase
from synthetic import ROOT

INDICES = [i % 32 * 8 + i // 32 for i in range(256)]


class Lists(PatternCase):
    def sectors(self, content: str | bytes, options: str = "") -> list[float]:
        return [
            p["sectors"] for p in self.predict(f"--indices {self.save('list', content)} {options}")
        ]

    def test_any_form_of_the_file_keeps_its_order(self) -> None:
        header = b"{'descr': '<i4', 'fortran_order': False, 'shape': (256,), }".ljust(117) + b"\n"
        for content, options in [
            ("\n".join(map(str, INDICES)), ""),
            ("\ufeffcolumn\r\n" + "".join(f"{i}.0\r\n\r\n" for i in INDICES), ""),
            ("".join(f"{n};{i}\n" for n, i in enumerate(INDICES)), "--column 2"),
            (" ".join(map(str, INDICES)), "--column all"),
            (b"\x93NUMPY\x01\x00\x76\x00" + header + struct.pack("<256i", *INDICES), ""),
        ]:
            self.assertEqual(self.sectors(content, options), [32, 4])

    def test_an_index_may_name_a_row(self) -> None:
        self.assertEqual(self.sectors("\n".join(map(str, INDICES)), "--row 4"), [8, 4])

    def test_a_bad_index_is_named_with_its_line(self) -> None:
        for index, options, saying in [
            ("-3", "", "is negative"),
            ("2.5", "", "no whole number"),
            ("5000000000", "", "the limit is 4294967295"),
            ("60000", "--space shared", "does not fit shared memory"),
        ]:
            name = self.save("list", f"1\n{index}\n" + "7\n" * 40)
            self.assert_refused(f"pattern --indices {name} {options}", "list:2:", saying)
        self.assert_refused("pattern --indices missing", "cannot read missing")
        self.assert_refused("pattern lane --indices list", "or else")


class Spatter(PatternCase):
    def suite(self, *cases: object) -> str:
        return f"--spatter {self.save('suite.json', json.dumps(cases))}"

    def test_the_generators(self) -> None:
        generate = run_path(ROOT / "python/membench/_spatter.py")["generate"]
        for text, expected in {
            "UNIFORM:3:5": ([0, 5, 10], None),
            "UNIFORM:3:5:NR": ([0, 5, 10], 15),
            "uniform:2:1:7": ([0, 1], 7),
            "MS1:5:2:10": ([0, 1, 11, 12, 13], None),
            "MS1:5:1,3:4,6": ([0, 4, 5, 11, 12], None),
            "LAPLACIAN:2:1:10": ([0, 9, 10, 11, 20], 1),
            "4, 4,9": ([4, 4, 9], None),
        }.items():
            self.assertEqual(generate(text), expected)

    def test_each_kernel_makes_its_accesses(self) -> None:
        sides = {"pattern": "UNIFORM:32:4:NR", "pattern-gather": "UNIFORM:32:1:NR"}
        sides |= {"pattern-scatter": [0] * 32, "delta-scatter": 4, "count": 10}
        kernels = ("Gather", "scatter", "GS", "multigather", "multiscatter")
        answer = self.ask("pattern " + self.suite(*({"kernel": k} | sides for k in kernels)))
        self.assertEqual(
            [(p["op"], p["count"], p["predicted"]["sectors"]) for p in answer["patterns"]],
            [
                ("load", 320, 32),
                ("store", 320, 32),
                ("store", 320, 1),
                ("load", 320, 32),
                ("store", 320, 1),
            ],
        )

    def test_the_keys_that_change_a_pattern(self) -> None:
        cases = [
            {"pattern": "UNIFORM:8:1"},  # with the usual delta of 8
            {"pattern": "UNIFORM:8:1", "delta": 0},
            {"pattern": "UNIFORM:8:1:2", "delta": 100},
            {"pattern": "UNIFORM:64:4", "pattern-size": 1},
            {"pattern": "UNIFORM:32:4", "boundary": 8},
        ]
        self.assertEqual([p["sectors"] for p in self.predict(self.suite(*cases))], [8, 2, 4, 32, 2])

    def test_what_is_left_out_is_said(self) -> None:
        answer = self.ask(
            "pattern " + self.suite({"pattern": [1], "delta": 0, "count": 10**11, "nruns": 3})
        )
        self.assertEqual(answer["patterns"][0]["count"], 2**24)
        self.assert_says(" ".join(answer["notes"]), "has a delta of 0", "nruns: not used")

    def test_a_bad_suite_is_refused_with_its_case(self) -> None:
        for case, saying in [
            ({"pattern": [1], "detla": 3}, "unknown key 'detla'. Did you mean 'delta'?"),
            ({"pattern": [1], "kernel": "copy"}, "unknown kernel 'copy'"),
            ({"pattern": [1], "kernel": "gs"}, "gs needs a pattern-gather"),
            ({"pattern": "UNIFORM:8"}, "is none of UNIFORM"),
            ({"pattern": "UNIFORM:99999999999:1"}, "a length must be"),
            ({"pattern": [-1]}, "an index must be"),
            ({"pattern": [1], "count": float("nan")}, "count must be"),
            ({"pattern": [1], "pattern-gather": [1], "kernel": "multigather"}, "from 0 to 0"),
            ([], "must be an object"),
        ]:
            self.assert_refused("pattern " + self.suite({"pattern": [0]}, case), "case 1:", saying)
        self.assert_refused(
            "pattern " + self.suite({"pattern": [0], "delta": 10**9}), "does not fit"
        )
        self.assert_refused(
            f"pattern --spatter {self.save('cut.json', '[{')}", "not JSON", "line 1"
        )
        self.assert_refused("pattern --spatter missing", "cannot read missing")

    def test_without_python_it_says_so(self) -> None:
        result = self.bench(
            "pattern", *self.suite({"pattern": [0]}).split(), status=2, env={"PATH": "/none"}
        )
        self.assert_says(result.stderr, "needs python3")


if __name__ == "__main__":
    main()
