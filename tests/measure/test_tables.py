"""--table and --queries, from the file to the experiment. test_number_file.c has their forms."""

import struct

from bench_case import main
from fake_case import FakeCase, Run


def npy(kind: str, shape: tuple[int, ...], data: bytes, by_column: bool = False) -> bytes:
    header = f"{{'descr': {kind}, 'fortran_order': {by_column}, 'shape': {shape}, }}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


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
        run = self.search("Mesh\n\nid,energy\n1,2.5\n", "--column 2")
        self.assert_says(
            run.stderr,
            "Read 1 number from mesh.txt, column 2 of 2",
            "as a header: line 1 'Mesh', line 3 'id,energy'",
        )

    def test_keys_are_sorted_and_it_says_so(self) -> None:
        run = self.search("3\n-1\n2\n")
        self.assertEqual(run.starting("keys"), ["keys -1 2 3"])
        self.assert_says(run.stderr, "not in ascending order: sorting them")

    def test_the_hash_follows_the_numbers_and_not_their_form(self) -> None:
        tables = ["0\n1\n2\n", "key\n2.0\n1e0\n-0\n", "0\n1\n3\n", "0\n1\n4\n"]
        params = [self.search(table).rows[0]["params"] for table in tables]
        self.assertEqual(params[0], params[1])
        self.assertEqual(len(set(params)), 3)

    def test_keys_that_float_merges_are_pointed_out(self) -> None:
        keys = "1\n1\n1.00000001\n2\n"
        self.assert_says(self.search(keys).stderr, "merges 1 of the numbers", "--set type=f64")
        doubles = self.search(keys + "1e300\n", "--set type=f64")
        self.assertEqual(doubles.starting("keys"), ["keys 1 1 1.00000001 2 1e+300"])
        self.assertNotIn("merges", doubles.stderr)
        self.assertIn("type=f64", doubles.rows[0]["params"])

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
                    self.assertEqual(self.integers(f"--column all --set type={name}"), expected)
                    rounded = self.measure("--table keys --column all --set type=f64")
                    self.assert_says(rounded.stderr, "even a double rounds", f"type={name} keeps")

    def test_integers_that_differ_beyond_a_double_differ_in_their_hash(self) -> None:
        runs = [self.search(f"{2**60 + last}\n", "--set type=i64") for last in (0, 1, 2)]
        self.assertEqual(len({run.rows[0]["params"] for run in runs}), 3)

    def test_a_number_that_does_not_fit_an_integer_type_is_refused(self) -> None:
        for key, name, message in [
            (1.5, "i64", "is no integer, but the type is i64. Use --set type=f64"),
            ("4503599627370496.5", "i64", "is no integer"),
            ("1700000000.00000001", "i32", "is no integer"),
            (2**31, "i32", "is out of range for i32. Use --set type=i64"),
            (-1, "u32", "is out of range for u32. Use --set type=i64"),
            (2**63, "i64", "is out of range for i64. Use --set type=u64"),
            (2**64, "u64", "is out of range for u64. Use --set type=f64"),
        ]:
            with self.subTest(key):
                table = self.save("keys", f"1e+06\n{key}\n")
                saying = f"keys:2: '{key}' {message}"
                self.assert_refused("--table", table, f"--set=type={name}", saying=saying)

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
            "id,E\n0,5\n": False,
            "0,5\n1,2.5\n": False,
        }.items():
            self.assertEqual("decimal marks" in self.search(table, "--column 1").stderr, doubtful)

    def test_a_first_line_that_may_be_no_key_is_pointed_out(self) -> None:
        for table, options, guess in [
            ("3\n0.5\n1.5\n2.5\n", "", "line 1 looks like a count"),
            ("0\n0.5\n4.0\n", "", "line 1 looks like a header from pandas"),
            (",0\n0,0.5\n1,4.0\n", "--column 2", "line 1 looks like a header from pandas"),
            ("Set 7\n1 0.5\n2 4.0\n", "--column 2", "line 1 looks like a title"),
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

    def test_other_binary_files_are_refused_with_the_cause(self) -> None:
        two = struct.pack("<2d", 1, 2)
        for content, message in [
            (npy("'<f8'", (3,), two), "truncated: it has 2 of its 3 numbers"),
            (npy("'<f8'", (2,), two)[:30], "truncated or overlong header"),
            (npy("'<f8'", (1,), two), "goes on after its array"),
            (npy("'<f8'", (1, 2), two), "--column all"),
            (npy("'<f8'", (1, 1, 2), two), "one or two dimensions"),
            (npy("'<f8'", (2,), two).replace(b"shape", b"sizes"), "no shape"),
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
            "huge": "huge:1: '1e300' is out of range for float",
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
