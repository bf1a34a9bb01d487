"""--table and --queries, from the file to the experiment. test_number_file.c has their forms."""

import random
import re
import struct
import subprocess

from bench_case import main
from fake_case import FakeCase, Run


def with_header(header: str, data: bytes) -> bytes:
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + data


def npy(kind: str, shape: tuple[int, ...], data: bytes, by_column: bool = False) -> bytes:
    header = f"{{'descr': {kind}, 'fortran_order': {by_column}, 'shape': {shape}, }}\n"
    return with_header(header, data)


def lines(numbers: str) -> str:
    return numbers.replace(" ", "\n") + "\n"


class Tables(FakeCase):
    def search(self, keys: str, options: str = "") -> Run:
        return self.measure(f"--table {self.save('mesh.txt', keys)} {options}")

    def test_every_variant_gets_the_keys_and_nothing_else_runs(self) -> None:
        run = self.search("\ufeffenergy (eV)\r\n# a comment\r\n-2\r\n\r\n1.0E-5\r\n7\r\n7\r\n")
        self.assertEqual(run.starting("keys"), ["keys -2 1e-05 7 7"])
        self.assertEqual(run.column("variant", x="4"), ["global", "indexed", "btree"])
        self.assertEqual(len(run.rows), 3)
        self.assertRegex(run.rows[0]["params"], "^table=h[0-9a-f]{12} order=random queries=100$")
        self.assert_says(run.stderr, "Read 4 numbers from mesh.txt, besides 1 line of comment")
        self.assertNotIn("bench:", run.stderr)

    def test_rows_name_the_file_unless_they_are_anonymous(self) -> None:
        self.assertEqual(self.search("1\n").rows[0]["input"], "mesh.txt")
        self.assertEqual(self.search("1\n", "--anonymous").rows[0]["input"], "")

    def test_what_is_passed_over_is_shown(self) -> None:
        run = self.search("Mesh\n\nid,energy\n1,2.5\n2,7\n", "--column 2")
        self.assert_says(
            run.stderr,
            "Read 2 numbers from mesh.txt, column 2 of 2. The first is 2.5, and the last 7",
            "Passed over 2 lines as a header: line 1 'Mesh', line 3 'id,energy'",
        )
        self.assert_says(self.search("text\n" * 2000 + "1\n").stderr, "over 2000 lines")

    def test_a_shuffled_or_descending_column_is_sorted_and_it_says_so(self) -> None:
        for keys in ["3 -1 5 2 4", "5 4 3 2 -1"]:
            run = self.search(lines(keys))
            self.assertEqual(run.starting("keys"), ["keys -1 2 3 4 5"])
            self.assert_says(run.stderr, "not in ascending order: sorting them")

    def test_a_suspect_order_is_refused_with_its_line_unless_it_is_meant(self) -> None:
        for keys, options, saying in [
            ("# mesh\n" + lines("3 0.5 1.5 2.5"), "", "mesh.txt:2: the first number"),
            (lines("3 30 20 10"), "", "mesh.txt:1: the first number"),
            (lines("5 1 2 3 4 4.5 0"), "", "mesh.txt:1: the first number"),
            (lines("-3 -2 -1 -6"), "", "mesh.txt:4: the last number"),
            (lines("99 8 1 2 3 4 5 6 7"), "", "mesh.txt:2: the numbers up to here"),
            (lines("1 2 3 4 5 6 7 4 2"), "", "mesh.txt:8: the numbers at the end"),
            (lines("4 3 2 9"), "", "mesh.txt:4: the last number"),
            ("1\n2\n3\n\n1\n2\n3\n", "", "mesh.txt:5: the order breaks here, where a second"),
            ("1 2 3\n1 2 3\n", "--column=all", "mesh.txt:2: the order breaks"),
            ("1 30\n2 20\n3 10\n4 5\n", "--column=all", "not one table"),
            ("3 1 5 2 4\n", "--column=all", "mesh.txt:1: the order breaks"),
        ]:
            with self.subTest(keys):
                table = self.save("mesh.txt", keys)
                self.assert_refused("--table", table, *options.split(), saying=saying)
                numbers = sorted(re.findall(r"-?[\d.]+", keys), key=float)
                run = self.search(keys, f"{options} --sort")
                self.assertEqual(run.starting("keys"), ["keys " + " ".join(numbers)])

    def test_several_counts_above_a_table_are_skipped_as_advised(self) -> None:
        run = self.follow_advice("2031\n\n1\n70\n9\n" + lines("1 2 3 4 5 6 7"), "")
        self.assertEqual(run.starting("keys"), ["keys 1 2 3 4 5 6 7"])

    def test_a_closing_word_is_not_taken_for_a_short_row(self) -> None:
        table = self.save("mesh.txt", "1,2\n3,4\nEND\n")
        self.assert_refused("--table", table, "--column=1", saying=":3: 'END' holds no number")

    def test_naming_the_type_is_no_answer(self) -> None:
        rows = self.search("1\n2\n", "--variant btree").rows
        declared = {"experiment": "own/search", "analysis": "duel btree global"}
        name = self.save("lone.csv", [row | declared for row in rows])
        report = self.command("report", name, "--text").stdout
        self.assert_says(report, "would decide it. Your numbers were stored as f32.")

    def test_an_array_with_a_suspect_order_is_refused_too(self) -> None:
        (self.folder / "keys").write_bytes(npy("'<i2'", (4,), struct.pack("<4h", 9, 1, 2, 3)))
        self.assert_refused("--table", "keys", saying="keys, index 0: the first number")
        self.assertEqual(self.measure("--table keys --skip 1").starting("keys"), ["keys 1 2 3"])

    def follow_advice(self, table: str, options: str) -> Run:
        """Adds the first option that each refusal spells out, until there is none."""
        arguments = ["--table", self.save("mesh.txt", table), "--out=-", *options.split()]
        for _ in range(5):
            process = self.start(*arguments)
            stdout, stderr = process.communicate()
            advice = re.search(r"--(skip \d+|column (-\d+|all)|sort)", stderr)
            if process.returncode == 0 or not advice:
                break
            arguments += advice[0].split()
        return Run(stdout, stderr, [], self.events())

    def test_advice_gives_the_right_keys(self) -> None:
        for table, options in [
            ("# n\n\n3\n0.5\n1.5\n2.5\n", ""),
            ("site,2031\na,0.5\nb,1.5\nc,2.5\n", "--column 2"),
            ("3 1\n0.5 7 9\n1.5 7 9\n2.5 7 9\n", "--column 1"),
            ("E mu\n0.5 90\nK 1.5 20\n2.5 40\n", "--column 1"),
            ("E mu\nK 0.5 90\n1.5 20\n2.5 40\n", "--column 2"),
            ("New York 0.5 90\nParis 1.5 20\nSan Jose 2.5 40\n", "--column 3"),
            ("0.5 1.5\n2.5\n", "--column 1"),
            ("3\n0.5 1.5\n2.5\n", "--column all"),
            ("Demo 3 groups\n0.5 1.5\n2.5\n", "--column all"),
            ("v1.2\n0.5\n1.5\n2.5\n", ""),
            ("26 groups\n0.5\n1.5\n2.5\n", ""),
        ]:
            with self.subTest(table):
                run = self.follow_advice(table, options)
                self.assertEqual(run.starting("keys"), ["keys 0.5 1.5 2.5"], run.stderr)

    def test_no_advice_makes_one_table_of_records_with_other_fields(self) -> None:
        records = (
            " 1.001000+3 9.991673-1          0          0 125 3  2    1\n"
            "          4          2                       125 3  2    2\n"
            " 1.000000-5 2.043634+1 2.530000-2 2.043633+1 125 3  2    3\n"
            " 1.000000+3 2.030292+1 2.000000+7 4.827462-1 125 3  2    4\n"
        )
        for options in ["", "--column all", "--column 1"]:
            run = self.follow_advice(records, options)
            self.assertEqual(run.events, [], run.stderr)

    def test_skip_counts_all_lines_of_the_table_and_none_of_the_queries(self) -> None:
        queries = self.save("q", "7\n8\n9\n")
        run = self.search("9\r\n\r\n# 8\r\n1\r\n2\r\n", f"--skip 3 --queries {queries}")
        self.assertEqual(run.starting("keys", "queries"), ["keys 1 2", "queries 7 8 9"])

    def test_the_hash_follows_the_numbers_and_not_their_form(self) -> None:
        tables = ["0\n1\n2\n", "key\n2.0\n1e0\n-0\n", "0\n1\n3\n", "0\n1\n4\n"]
        params = [self.search(table).rows[0]["params"] for table in tables]
        self.assertEqual(params[0], params[1])
        self.assertEqual(len(set(params)), 3)

    def test_the_default_type_is_the_narrowest_that_keeps_all_numbers_distinct(self) -> None:
        for keys, queries, name in [
            ("0.1 0.1 0.2", "", "f32"),
            ("1700000000 1800000000", "", "f32"),
            ("-1 1700000000 1700000001", "", "i32"),
            ("3000000000 3000000001", "", "u32"),
            ("-1 3000000000 3000000001", "", "i64"),
            (f"{2**62} {2**62 + 1}", "", "i64"),
            (f"{2**63} {2**63 + 1}", "", "u64"),
            ("1 1.00000001", "", "f64"),
            ("1e-46 1", "", "f64"),
            ("1 1e300", "", "f64"),
            ("0.1 0.2", "0.2 0.15 0.1", "f32"),
            ("1 2", "3 1.00000001", "f64"),  # a query meets a key
            ("1 2", "1.5 0 1.50000001", "f64"),  # or another query
            ("1700000000 1800000000", "1700000001", "i32"),
            ("1700000000 1700000001", "0.5", "f64"),
            (f"0 {2**62}", f"{2**62 + 1} -5", "i64"),
        ]:
            with self.subTest(keys=keys, queries=queries):
                more = "--queries " + self.save("q", lines(queries)) if queries else ""
                run = self.search(lines(keys), more)
                self.assert_says(run.stdout, f"Your numbers were stored as {name}.")
                self.assertEqual(run.stdout.count("stored as"), run.stdout.count(f"as {name}."))
                self.assertNotIn("merges", run.stdout + run.stderr)
                asked = self.search(lines(keys), f"{more} --set type={name}")
                self.assertEqual(run.column("params"), asked.column("params"))
                self.assertEqual(run.starting("integer"), asked.starting("integer"))

    def test_an_answer_says_that_its_type_merges_numbers(self) -> None:
        for keys, options, saying in [
            ("1 1 1.00000001 2", "--set type=f32", "f32 merges 1 of the numbers"),
            ("1700000000 1700000001 1700000002", "--set type=f32,f64", "leaves 1 distinct"),
            (f"{2**60} {2**60 + 1}", "--set type=f64", "f64 merges 1"),
            (f"0.5 {2**60} {2**60 + 1}", "", "f64 merges 1"),
            ("1700000000.000000001 1700000000.000000002", "", "f64 merges 1"),
        ]:
            with self.subTest(keys):
                self.assert_says(self.search(lines(keys), options).stderr, saying)
                report = self.command("report", "out.csv", "--text").stdout
                self.assert_says(report, saying, "not those of your data")

    def test_random_tables_keep_their_distinct_numbers(self) -> None:
        draw = random.Random(1)
        for _ in range(30):
            start, step = draw.choice([0, 2**24, 2**31, 2**53, -(2**62)]), draw.choice([1, 4096])
            keys = sorted(start + step * draw.randrange(40) for _ in range(4))
            run = self.search(lines(" ".join(map(str, keys))))
            stored = [int(event.split()[1]) for event in run.starting("integer")]
            stored = stored or [struct.pack("f", key) for key in keys]
            self.assertEqual(len(set(stored)), len(set(keys)), keys)

    def integers(self, options: str) -> list[int]:
        events = self.measure(f"--table keys {options}").starting("integer")
        return [int(event.split()[1]) for event in events]

    def test_64_bit_integers_are_sorted_and_searched_exactly(self) -> None:
        for name, code, keys in [
            ("i64", "q", [2**53 + 1, 2**53, 2**63 - 1, -(2**63), -(2**62) - 1, 0]),
            ("u64", "Q", [2**64 - 1, 2**64 - 2, 2**63 + 1, 2**63 - 1, 7, 0]),
        ]:
            expected = [key % 2**64 for key in sorted(keys)]
            packed = struct.pack(f"<6{code}", *keys)
            for content in [
                "".join(f"{key}\r\n" for key in keys).encode(),
                "".join(f'"{key}.0";' for key in keys).encode(),
                npy(f"'<{name[0]}8'", (6,), packed),
                npy(f"'<{name[0]}8'", (3, 2), packed, by_column=True),
            ]:
                with self.subTest(content):
                    (self.folder / "keys").write_bytes(content)
                    self.assertEqual(self.integers("--column all --sort"), expected)

    def test_integers_that_differ_beyond_a_double_differ_in_their_hash(self) -> None:
        runs = [self.search(f"{2**60 + last}\n", "--set type=i64") for last in (0, 1, 2)]
        self.assertEqual(len({run.rows[0]["params"] for run in runs}), 3)

    def test_a_number_that_does_not_fit_an_integer_type_is_refused(self) -> None:
        for key, name, message in [
            (1.5, "i64", "is no integer, but the type is i64"),
            ("4503599627370496.5", "i64", "is no integer, but the type is i64"),
            ("1700000000.00000001", "i32", "is no integer, but the type is i32"),
            (2**31, "i32", "is out of range for i32"),
            (-1, "u32", "is out of range for u32"),
            (2**63, "i64", "is out of range for i64"),
            (2**64, "u64", "is out of range for u64"),
        ]:
            with self.subTest(key):
                table = self.save("keys", f"1e+06\n{key}\n")
                saying = f"keys:2: '{key}' {message}. Leave out --set type"
                self.assert_refused("--table", table, f"--set=type={name}", saying=saying)
                self.assertEqual(set(self.measure(f"--table {table}").column("x")), {"2"})

    def test_a_total_is_named_even_if_it_is_out_of_range(self) -> None:
        table = self.save("keys", f"a,{2**62}\nb,{2**62}\nTotal,{2**63}\n")
        self.assert_refused("--table", table, "--column=2", "--set=type=i64", saying="is a total")

    def test_queries_keep_their_order_and_change_the_hash(self) -> None:
        params = set()
        for queries in ["9 1 5", "1 5 9"]:
            run = self.search("1\n2\n", "--queries " + self.save("q", queries.replace(" ", "\n")))
            self.assertEqual(run.starting("queries"), [f"queries {queries}"])
            self.assertIn("order=file queries=100", run.rows[0]["params"])
            params.add(run.rows[0]["params"])
        self.assertEqual(len(params), 2)

    def test_a_long_list_of_queries_is_not_cut(self) -> None:
        run = self.search("1\n", "--queries " + self.save("q", "5\n" * 1001))
        self.assertEqual(set(run.column("work")), {"1001"})

    def test_queries_may_have_the_tables_columns_or_only_one(self) -> None:
        for queries in ["a,5\nb,4\n", "5\n4\n"]:
            run = self.search("1,10\n2,20\n", "--column 2 --queries " + self.save("q", queries))
            self.assertEqual(run.starting("keys", "queries"), ["keys 10 20", "queries 5 4"])

    def test_queries_share_the_tables_decimal_comma(self) -> None:
        queries = self.save("q", "0,5\n0,75\n")
        run = self.search("id;E\n1;0,25\n2;1,5\n", f"--column 2 --queries {queries}")
        self.assertEqual(run.starting("keys", "queries"), ["keys 0.25 1.5", "queries 0.5 0.75"])

    def test_columns_that_may_be_decimals_are_pointed_out(self) -> None:
        for table, doubtful in {
            "E\n0,5\n1,25\n": True,
            "id;E\n0,5\n": True,
            "E name\n0,5 a\n": True,
            "id,E\n0,5\n": False,
            "0,5\n1,2.5\n": False,
        }.items():
            self.assertEqual("decimal marks" in self.search(table, "--column 1").stderr, doubtful)

    def test_a_first_line_that_may_be_no_key_is_pointed_out(self) -> None:
        for table, options, guess in [
            (
                "3\n10\n20\n30\n",
                "",
                "equals the count of the others. If it is no key, use --skip 1",
            ),
            (",0\n0,0.5\n1,4.0\n", "--column 2", "its first row has a label"),
            ("Set 0\n1 0.5\n2 4.0\n", "--column 2", "If line 1 holds no data, use --skip 1"),
            ("0\n0.5\n4\n", "", None),
            ("0.0\n0.5\n4.0\n", "", None),
        ]:
            with self.subTest(table):
                run = self.search(table, options)
                self.assertEqual(set(run.column("x")), {str(table.count("\n"))})
                self.assertEqual((guess or "warning") in run.stderr, bool(guess), run.stderr)

    def test_a_whole_table_may_stand_on_one_line(self) -> None:
        run = self.search(" ".join(f"{key}.5" for key in range(30000)), "--column ALL")
        self.assertEqual(set(run.column("x")), {"30000"})

    def test_a_header_in_another_encoding_is_echoed_as_utf8(self) -> None:
        (self.folder / "latin").write_bytes("Énergie\n1\n".encode("latin-1"))
        self.assert_says(self.measure("--table latin").stderr, "line 1 '?nergie'")

    def test_numpy_arrays_are_read(self) -> None:
        six = struct.pack("<6d", 6, 5, 4, 3, 2, 1.5)
        for array, column, expected in [
            (npy("'<f8'", (6,), six), "2", "6 5 4 3 2 1.5"),
            (npy("'<f8'", (3, 2), six), "2", "5 3 1.5"),
            (npy("'<f8'", (3, 2), six), "all", "6 5 4 3 2 1.5"),
            (npy("'<f8'", (3, 2), six, by_column=True), "2", "3 2 1.5"),
            (npy("'<f8'", (3, 2), six, by_column=True), "all", "6 3 5 2 4 1.5"),
            (npy("'>f4'", (2,), struct.pack(">2f", 0.25, -8)), "1", "0.25 -8"),
            (npy("'<i2'", (2,), struct.pack("<2h", -300, 7)), "1", "-300 7"),
            (npy("'|u1'", (1,), b"\xff"), "1", "255"),
        ]:
            with self.subTest(expected):
                (self.folder / "q.npy").write_bytes(array)
                keys = "1 2\n" if column == "2" else "1\n"
                run = self.search(keys, f"--queries q.npy --column {column}")
                self.assertEqual(run.starting("queries"), [f"queries {expected}"])

    def test_a_numpy_header_is_a_python_literal(self) -> None:
        six = struct.pack("<6d", 1, 2, 3, 40, 50, 60)
        for header in [
            "{'descr':'<f8','fortran_order':True,'shape':(3,2)}",
            '{"shape": ( 3L , 2L , ), "fortran_order" :\tTrue,\n "descr" : "<f8"}  \n',
        ]:
            with self.subTest(header):
                (self.folder / "keys").write_bytes(with_header(header, six))
                run = self.measure("--table keys --column -1")
                self.assertEqual(run.starting("keys"), ["keys 40 50 60"])

    def test_a_pipe_is_read_and_an_endless_one_is_refused_unread(self) -> None:
        for writer, status, saying in [
            ("seq 3", 0, "Read 3 numbers"),
            ("yes 1", 2, "512 MiB for a pipe"),
            ("yes '# a comment'", 2, "512 MiB for a pipe"),
            ("cat /dev/zero", 2, "512 MiB for a pipe"),
        ]:
            source = subprocess.Popen(writer, shell=True, stdout=subprocess.PIPE)
            with self.subTest(writer), source:
                process = self.start("--table=/dev/stdin", "--out=-", stdin=source.stdout)
                self.assert_says(self.finish(process, status).stderr, saying)

    def test_other_binary_files_are_refused_with_the_cause(self) -> None:
        two = struct.pack("<2d", 1, 2)
        for content, message in [
            (npy("'<f8'", (3,), two), "truncated: it has 2 of its 3 numbers"),
            (npy("'<f8'", (2,), two)[:30], "truncated or overlong header"),
            (npy("'<f8'", (1,), two), "goes on after its array"),
            (npy("'<f8'", (1, 2), two), "--column all"),
            (npy("'<f8'", (1, 1, 2), two), "one or two dimensions"),
            (npy("'<f8'", (2,), two).replace(b"shape", b"sizes"), "no shape"),
            (npy("'<f8'", (2,), two).replace(b"False", b"1    "), "no fortran_order"),
            (npy("'<f8'", (0,), b""), "holds no numbers"),
            (npy("'<f8'", (1 << 40,), two), "which is the limit"),
            (npy("'<c16'", (1,), two), "unsupported type"),
            (npy("'<f16'", (1,), two), "unsupported type"),
            (npy("[('e', '<f8')]", (2,), two), "unsupported type"),
            (npy("'<f8'", (2,), struct.pack("<2d", 1, float("nan"))), "index 1: 'nan' is not"),
            (b"\x89HDF\r\n\x1a\n\0", "h5py.File('FILE')['DATASET']"),
        ]:
            with self.subTest(message):
                (self.folder / "keys").write_bytes(content)
                self.assert_refused("--table", "keys", saying=message)

    def test_other_experiments_can_run_beside_it(self) -> None:
        run = self.search("1\n2\n", "--suite sync,texture")
        self.assertEqual(run.column("x"), ["4096"] * 3 + ["2"] * 3)

    def test_bad_files_and_options_are_refused_before_the_gpu_is_touched(self) -> None:
        self.save("good", "1\n2\n")
        self.save("bad", "1\n\nnan\n")
        self.save("huge", "1e300\n")
        for line, message in {
            "bad": "bad:3: 'nan' is not a number",
            "good --queries bad": "bad:3:",
            "huge --set type=f32": "huge:1: '1e300' is out of range for float",
            "good --skip 2": "good holds no numbers",
            "huge --set type=f64,f32": "out of range for float",
            ".": "cannot read .: Is a directory",
            "good --column 2": "good:1: '1' has too few columns",
            "good --set keys=5": "leave out --set keys",
            "good --set dist=log": "leave out --set dist=log",
            "good --table huge": "--table takes one file",
            "good --suite sync": "which is not selected",
            "bad --variant nothing": "unknown variant",
            "good --out ./good": "--out would overwrite good",
            "huge --queries good --out good": "--out would overwrite good",
        }.items():
            with self.subTest(line):
                self.assert_refused("--table", *line.split(), saying=message)


if __name__ == "__main__":
    main()
