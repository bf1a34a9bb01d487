"""Where results go, what they give away, and whether they read back."""

import contextlib
import os
import pty
import shutil
import socket
import stat
import struct
import subprocess

from bench_case import AWKWARD_LABEL, main
from fake_case import CASES, FakeCase, Row
from synthetic import COLUMNS, as_csv, make_run

NEW_NAME = r"f100-\d{4}-\d\d-\d\d-\d{6}-r[0-9a-f]{12}\.csv$"
EARLIER = as_csv(make_run())


class Wording(FakeCase):
    def test_only_the_first_row_of_an_experiment_has_it(self) -> None:
        rows = self.measure().rows
        firsts = {row["experiment"]: row for row in reversed(rows)}
        for row in rows:
            is_first = row is firsts[row["experiment"]]
            self.assertEqual(bool(row["analysis"]), is_first)
            self.assertTrue(is_first or not row["advice"] + row["chart"])

    def test_any_row_says_what_became_of_a_table(self) -> None:
        rows = self.measure("--table " + self.save("keys.txt", "1\n2\n")).rows
        report = self.command("report", "--text", self.save("last.csv", rows[-1:])).stdout
        self.assert_says(report, "Your numbers were stored as f32.")
        self.assertNotIn("general answer", report)
        self.assertEqual(rows[-1]["input_axes"], "table")


class Destinations(FakeCase):
    def test_each_run_gets_a_new_file_in_a_folder(self) -> None:
        (self.folder / "there").mkdir()
        for arguments in [[], [], ["--out", "a/b/"], ["--out", "there"]]:
            self.command("--quick", *arguments)
        for path, folder in zip(self.files(), ["a/b", "results", "results", "there"], strict=True):
            self.assertRegex(path, f"^{folder}/{NEW_NAME}")

    def test_a_named_file_is_replaced_through_its_link(self) -> None:
        target = self.folder / self.save("kept/target.csv", EARLIER)
        (self.folder / "out.csv").symlink_to(target)
        self.command("--out", "out.csv")
        self.assertTrue((self.folder / "out.csv").is_symlink())
        self.assertEqual(len(self.parse(target.read_text())), CASES)
        self.assertEqual((self.folder / "kept/target.csv~").read_text(), EARLIER)

    def test_a_link_to_a_missing_file_stays_a_link(self) -> None:
        (self.folder / "out.csv").symlink_to("target.csv")
        self.command("--out", "out.csv")
        self.assertEqual(len(self.parse((self.folder / "target.csv").read_text())), CASES)

    def test_a_named_pipe_is_written_to_and_not_replaced(self) -> None:
        os.mkfifo(self.folder / "pipe")
        with open(os.open(self.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
            self.command("--out", "pipe", "--variant", "plain")
            self.assertEqual(len(self.parse(pipe.read())), 3)

    def test_a_dash_puts_nothing_but_csv_on_standard_output(self) -> None:
        run = self.command("--out", "-", status=1, wrong="* wide *", obstacle="1")
        self.assertEqual((len(self.parse(run.stdout)), self.files()), (CASES, []))

    def test_anonymous_leaves_out_host_and_card(self) -> None:
        for options, expected in [
            ("", [socket.gethostname(), "GPU-fa4e0-0000", "0000:00:00.0"]),
            ("--anonymous", ["", "", ""]),
        ]:
            row = self.measure(f"--quick --variant plain {options}").row()
            self.assertEqual([row["host"], row["uuid"], row["pci_address"]], expected)


class Replacing(FakeCase):
    def test_any_other_file_is_refused_before_the_gpu_is_touched(self) -> None:
        comparison = self.bench("compare", "--csv", *self.save_all([make_run(0), make_run(1)]))
        (self.folder / "link").symlink_to("mine")
        for content in ["int main() {}\n", "\n", b"\x93NUMPY\0", comparison.stdout]:
            before = (self.folder / self.save("mine", content)).read_bytes()
            for command, name in [("run", "mine"), ("map", "link"), ("health", "mine")]:
                with self.subTest(command=command, content=content[:20]):
                    self.assert_refused(command, "--out", name, saying=f"{name} is not a result")
                    self.assertEqual((self.folder / "mine").read_bytes(), before)

    def test_any_other_file_in_the_place_of_the_backup_is_refused(self) -> None:
        self.save("a.csv", EARLIER)
        backup = self.folder / self.save("a.csv~", "notes")
        self.assert_refused("--out", "a.csv", saying="a.csv~, where the earlier results would be")
        self.assertEqual(backup.read_text(), "notes")

    def test_each_run_keeps_the_one_before(self) -> None:
        for label in "abc":
            run = self.command("--quick", "--out=out.csv", "--label", label)
        kept = self.parse((self.folder / "out.csv~").read_text())
        self.assertEqual((run.rows[0]["label"], kept[0]["label"]), ("c", "b"))
        self.assertEqual(self.files(), ["out.csv", "out.csv~"])

    def test_results_are_known_however_they_were_saved(self) -> None:
        for text in [
            "\ufeffMonday\r\n\r\n" + as_csv(make_run(), COLUMNS[::-1], delimiter=";"),
            EARLIER[:-100],
            as_csv(make_run(format=2)),
        ]:
            self.save("out.csv", text)
            self.assertEqual(len(self.command("--out=out.csv").rows), CASES)
            self.assertEqual((self.folder / "out.csv~").read_bytes(), text.encode())

    def test_permissions_are_kept_and_other_names_of_the_file_untouched(self) -> None:
        for mode in (0o600, 0o666):
            out = self.folder / self.save("out.csv", EARLIER)
            out.chmod(mode)
            owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
            os.chown(out, *owner)
            os.link(out, self.folder / f"{mode}.csv")
            self.command("--quick", "--out=out.csv")
            for status in (out.stat(), (self.folder / "out.csv~").stat()):
                self.assertEqual(stat.S_IMODE(status.st_mode), mode)
                self.assertEqual((status.st_uid, status.st_gid), owner)
            self.assertEqual((self.folder / f"{mode}.csv").read_text(), EARLIER)

    def test_an_access_control_list_is_kept(self) -> None:
        name, anyone = "system.posix_acl_access", 2**32 - 1
        # The owner and user 1234 may write. The mode shows that as a right of the group.
        entries = [(1, 6, anyone), (2, 6, 1234), (4, 0, anyone), (16, 6, anyone), (32, 0, anyone)]
        acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
        out = self.folder / self.save("out.csv", EARLIER)
        try:
            os.setxattr(out, name, acl)
        except OSError:
            self.skipTest("needs a file system with access control lists")
        self.command("--quick", "--out=out.csv")
        self.assertEqual(os.getxattr(out, name), acl)

    def test_an_empty_file_is_written_in_place(self) -> None:
        self.save("out.csv~", "notes")
        with (self.folder / self.save("out.csv", "")).open() as held:
            self.command("--out=out.csv")
            self.assertEqual(len(self.parse(held.read())), CASES)
        self.assertEqual((self.folder / "out.csv~").read_text(), "notes")

    def test_a_file_that_appears_while_the_run_starts_is_spared(self) -> None:
        process = self.start("--out=late.txt", "--timeout=1", fake={"hang": "set_up *"})
        self.wait_until_hanging()
        late = self.folder / self.save("late.txt", "notes")
        self.assert_says(self.finish(process, status=1).stderr, "late.txt is not a result file")
        self.assertEqual((late.read_text(), self.files()), ("notes", ["late.txt"]))


class ManyGpus(FakeCase):
    def runs(self) -> list[list[Row]]:
        runs = [self.parse((self.folder / path).read_text()) for path in self.files()]
        return sorted(runs, key=lambda rows: rows[0]["uuid"])

    def test_one_is_chosen_by_index_or_uuid(self) -> None:
        for device in ["2", "GPU-fa4e2"]:
            run = self.measure(f"--quick --device {device}", gpus="3")
            self.assertEqual(set(run.column("uuid")), {"GPU-fa4e2-0000"})

    def test_each_gets_its_own_file_and_passes_the_check(self) -> None:
        self.command("--device", "all", "--out", "fleet/", gpus="3")
        cards = [(rows[0]["uuid"], len(rows)) for rows in self.runs()]
        self.assertEqual(cards, [(f"GPU-fa4e{index}-0000", CASES) for index in range(3)])
        self.assertEqual(len({rows[0]["run"] for rows in self.runs()}), 3)
        self.bench("check", "--expect", "3", *self.files())

    def test_a_bad_card_does_not_keep_the_others_from_being_measured(self) -> None:
        for trouble in ["refusal", "crash"]:
            with self.subTest(trouble):
                run = self.command("--device=all", status=3, gpus="3", **{trouble: "open 0"})
                self.assert_says(run.stderr, "bench: GPU 0:")
                uuids = [rows[0]["uuid"] for rows in self.runs()]
                self.assertEqual(uuids, ["GPU-fa4e1-0000", "GPU-fa4e2-0000"])
                shutil.rmtree(self.folder / "results")

    def test_they_share_one_header_on_standard_output(self) -> None:
        run = self.command("--device=all", "--out=-", status=3, gpus="3", refusal="open 0")
        self.assertEqual([row["format"] for row in self.parse(run.stdout)], ["1"] * 2 * CASES)

    def test_none_at_all_exits_3(self) -> None:
        run = self.command("--device=all", status=3, gpus="0")
        self.assertEqual((run.stderr.count("no GPU"), self.files()), (1, []))


class ReadingBack(FakeCase):
    def test_a_label_stays_text_in_a_spreadsheet(self) -> None:
        for label in [AWKWARD_LABEL, "+1", "-1", "@SUM(A1)", "'quoted"]:
            with self.subTest(label):
                run = self.command("--quick", "--out=out.csv", "--label", label)
                self.assertEqual(set(run.column("label")), {"'" + label})

    def test_compare_reads_what_was_written(self) -> None:
        self.command("--out=fast.csv", "--label", AWKWARD_LABEL)
        self.command("--out=slow.csv", slowdown="2")
        compared = self.bench("compare", "fast.csv", "slow.csv")
        self.assert_says(compared.stdout, AWKWARD_LABEL, "global/copy", "texture/search")
        self.assertEqual(compared.stderr, "")
        self.bench("check", "--baseline", "slow.csv", "fast.csv")
        self.bench("check", "--baseline", "fast.csv", "slow.csv", status=1)

    def test_report_reads_a_run_with_failed_and_skipped_cases(self) -> None:
        if not shutil.which("gnuplot"):
            self.skipTest("needs gnuplot")
        self.measure(status=1, wrong="* wide *", sm="80")
        self.bench("report", "out.csv", "--out", "report")
        page = (self.folder / "report/index.html").read_text()
        self.assert_says(page, "Do wide loads copy faster?", "Does an index pay?")


class Surroundings(FakeCase):
    def test_a_german_locale_changes_no_number(self) -> None:
        env = os.environ | {"LOCPATH": str(self.folder), "LC_ALL": "de_DE.UTF-8"}
        script = "localedef -i de_DE -f UTF-8 ./de_DE.UTF-8; locale decimal_point"
        made = subprocess.run(
            ["sh", "-c", script], cwd=self.folder, env=env, capture_output=True, check=False
        )
        if made.stdout != b",\n":
            self.skipTest("needs localedef and the sources of the locales")
        arguments = ["--out=out.csv", "--set=bytes=0.2G", "--suite=global,sync"]
        plain = self.command(*arguments)
        german = self.finish(self.start(*arguments, env=env))
        self.assertIn("66.6667", german.column("time_us"))
        self.assertEqual(german.stdout, plain.stdout)

    def on_terminal(self, **variables: str) -> str:
        screen, terminal = pty.openpty()
        process = self.start(
            "--timeout=1",
            fake={"hang": "timed * chase 16384"},
            env=os.environ | variables,
            stdout=terminal,
            stderr=terminal,
        )
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError), open(screen, "rb", buffering=0) as stream:
            while chunk := stream.read(4096):
                shown += chunk
        self.finish(process, status=1)
        return shown.decode().replace("\r\n", "\n")

    def test_a_terminal_gets_one_line_of_progress_and_no_colour_when_asked(self) -> None:
        shown = self.on_terminal(NO_COLOR="1", TERM="xterm")
        self.assertRegex(shown, rf"\[9/{CASES}\] global/latency, about \d+ s left *\r")
        self.assertNotRegex(shown, "s left *\n|\x1b")

    def test_a_log_gets_plain_lines_that_fit(self) -> None:
        process = self.start("--out=out.csv", fake={"hang": "timed * chase 16384"})
        assert process.stderr
        log = [process.stderr.buffer.readline()]
        while b"global/latency" not in log[-1] and log[-1]:
            log.append(process.stderr.buffer.readline())
        process.terminate()
        run = self.finish(process, status=1)
        self.assertRegex(log[-1], rb"^\[9/23\] global/latency, about \d+ s left\n$")
        self.assertNotIn("\x1b", run.stdout + run.stderr)
        self.assertLessEqual(max(map(len, run.stdout.splitlines())), 120)


if __name__ == "__main__":
    main()
