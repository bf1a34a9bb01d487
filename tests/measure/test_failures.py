"""Kernels that fault or hang, signals, and output that cannot be written."""

import fcntl
import os
import resource
import signal
import subprocess
import time

from bench_case import main
from fake_case import CASES, COPY, FakeCase

LAST_POINT = "set_up texture/search 1000000 *"
CASES_BEFORE_IT = 17


class Faults(FakeCase):
    def test_only_the_guilty_case_fails_and_the_rest_still_runs(self) -> None:
        causes = {"refusal": "invalid argument", "fault": "illegal memory", "crash": "died: Killed"}
        for trouble, cause in causes.items():
            for step in ["set_up_case", "launch", "timed"]:
                with self.subTest(trouble=trouble, step=step):
                    run = self.measure("", 1, **{trouble: f"{step} * wide 400000000"})
                    row = run.row(status="failed")
                    self.assertEqual((row["variant"], row["x"]), ("wide", "400000000"))
                    self.assertEqual(row["value"], "")
                    self.assertIn(cause, row["note"])
                    self.assertEqual(
                        run.column("evidence", status="ok"), ["confirmed"] * (CASES - 1)
                    )

    def test_a_fault_that_first_shows_as_a_wrong_answer_does_not_end_the_run(self) -> None:
        run = self.measure(status=1, fault="verify * wide *")
        self.assertEqual(run.column("variant", status="failed"), ["wide"] * 3)
        self.assertEqual(len(run.column("value", status="ok")), CASES - 3)
        self.assert_says(run.stderr, "illegal memory")

    def test_a_crash_between_cases_does_not_end_the_run(self) -> None:
        run = self.measure("--counters off", crash="release 40000????")
        self.assertEqual(run.column("status"), ["ok"] * CASES)
        self.assert_says(run.stderr, "the measuring process died")

    def test_a_crash_after_the_last_case_is_no_success(self) -> None:
        run = self.measure(f"{COPY} --quick", status=1, crash="release *")
        self.assert_says(run.stderr, "after the last case, the measuring process died")
        self.assertEqual(run.column("status"), ["ok"] * 3)

    def test_a_fault_in_the_inputs_fails_their_point(self) -> None:
        run = self.measure(COPY, status=1, fault="set_up * 400000000 *")
        self.assertEqual(run.column("status"), ["ok"] * 3 + ["failed"] * 3 + ["ok"] * 3)

    def test_a_gpu_on_which_everything_faults_still_ends(self) -> None:
        run = self.measure("--quick", status=1, fault="launch *")
        self.assertEqual(run.column("status"), ["failed"] * 10)

    def test_a_hang_times_out(self) -> None:
        run = self.measure("--timeout 1", status=1, hang="timed * chase 16384")
        self.assertEqual(run.row(status="failed")["note"], "timed out after 1 s (see --timeout)")
        self.assertEqual(len(run.column("value", status="ok")), CASES - 1)

    def test_a_crash_is_seen_though_the_caller_ignores_children(self) -> None:
        process = self.start(
            "--out=out.csv",
            fake={"crash": "launch * chase 16384"},
            preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
        )
        self.assertEqual(len(self.finish(process, status=1).rows), CASES)


class Signals(FakeCase):
    def start_hanging(
        self, *arguments: str, event: str = LAST_POINT, hangup: signal.Handlers = signal.SIG_DFL
    ) -> subprocess.Popen[str]:
        def set_signals() -> None:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.signal(signal.SIGHUP, hangup)

        fake = {"hang": event, "gpus": "2"}
        process = self.start(*arguments, fake=fake, start_new_session=True, preexec_fn=set_signals)
        self.wait_until_hanging()
        return process

    def test_an_interrupted_run_keeps_all_that_was_timed(self) -> None:
        # A terminal signals the worker too.
        for number, send in [
            (signal.SIGINT, os.killpg),
            (signal.SIGHUP, os.killpg),
            (signal.SIGTERM, os.kill),
        ]:
            with self.subTest(number.name):
                process = self.start_hanging("--out=out.csv")
                send(process.pid, number)
                run = self.finish(process, status=1)
                self.assertEqual(run.column("status"), ["ok"] * CASES_BEFORE_IT)
                self.assertNotIn("", run.column("value"))
                self.assert_says(run.stderr, f"stopped early: {signal.strsignal(number)}")

    def test_sigkill_leaves_whole_rows_and_no_worker(self) -> None:
        process = self.start_hanging("--out=out.csv", "--counters=off")
        self.wait_until_hanging(lines=1 + CASES_BEFORE_IT)
        process.kill()
        run = self.finish(process, status=-signal.SIGKILL)
        self.assertEqual((len(run.rows), self.files()), (CASES_BEFORE_IT, ["out.csv"]))

    def test_nohup_is_respected(self) -> None:
        process = self.start_hanging(
            "--out=out.csv", "--timeout=1", hangup=signal.SIG_IGN, event="timed * chase 16384"
        )
        os.killpg(process.pid, signal.SIGHUP)
        self.assertEqual(len(self.finish(process, status=1).rows), CASES)

    def test_an_interruption_before_the_first_row_spares_the_earlier_file(self) -> None:
        earlier = self.folder / self.save("earlier.csv", self.EARLIER)
        process = self.start_hanging("--out", earlier.name, event="set_up *")
        process.terminate()
        self.finish(process, status=1)
        self.assertEqual(earlier.read_text(), self.EARLIER)

    def test_an_interruption_does_not_go_on_to_the_next_gpu(self) -> None:
        process = self.start_hanging("--device=all")
        process.terminate()
        self.assertNotIn("open 1", self.finish(process, status=1).events)

    def test_a_reader_that_has_stalled_does_not_hold_up_an_interruption(self) -> None:
        reader, writer = os.pipe()
        fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
        process = self.start("--out=-", stdout=writer)
        os.close(writer)
        with os.fdopen(reader, "rb", buffering=0) as pipe:
            received = pipe.read(1)
            time.sleep(0.1)  # for the pipe to fill
            process.terminate()
            self.finish(process, status=1)
            self.assertLess(len(self.parse((received + pipe.readall()).decode())), CASES)


class WriteErrors(FakeCase):
    def start_with_room(self, room_bytes: int, out: str) -> subprocess.Popen[str]:
        limit = (room_bytes, room_bytes)
        return self.start(
            "--out", out, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
        )

    def closed_pipe(self) -> int:
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        return writer

    def test_a_disk_that_fills_keeps_whole_rows(self) -> None:
        run = self.finish(self.start_with_room(4000, "out.csv"), status=1)
        self.assertIn(len(run.rows), range(1, CASES))
        self.assert_says(run.stderr, "cannot write out.csv: File too large")

    def test_a_disk_that_is_full_spares_the_earlier_file(self) -> None:
        earlier = self.folder / self.save("earlier.csv", self.EARLIER)
        self.finish(self.start_with_room(100, earlier.name), status=1)
        self.assertEqual((earlier.read_text(), self.files()), (self.EARLIER, [earlier.name]))

    def test_a_path_that_cannot_be_written_is_named(self) -> None:
        run = self.command("--out", self.save("file", "") + "/out.csv", status=1)
        self.assert_says(run.stderr, "cannot write file/out.csv: Not a directory")

    def test_a_closed_pipe_for_the_rows_stops_even_a_hanging_run(self) -> None:
        process = self.start(
            "--out=-", "--counters=off", fake={"hang": LAST_POINT}, stdout=self.closed_pipe()
        )
        self.assert_says(self.finish(process, status=1).stderr, "standard output: Broken pipe")

    def test_a_closed_pipe_for_the_tables_loses_no_finished_row(self) -> None:
        run = self.finish(self.start("--out=out.csv", stdout=self.closed_pipe()), status=1)
        self.assertEqual(len(run.rows), CASES)
        self.assert_says(run.stderr, "standard output: Broken pipe", f"Wrote {CASES} rows")

    def test_closed_streams_do_not_end_up_in_the_file(self) -> None:
        for descriptor, status in [(1, 1), (2, 0)]:
            with self.subTest(descriptor):
                process = self.start("--out=out.csv", preexec_fn=lambda d=descriptor: os.close(d))
                self.assertEqual(len(self.finish(process, status).rows), CASES)

    def test_other_commands_report_write_errors_but_a_reader_may_stop(self) -> None:
        for command in ["list", "doctor", "--help"]:
            with self.subTest(command), open("/dev/full", "w") as full:
                run = self.finish(self.start(command, stdout=full), status=1)
                self.assert_says(run.stderr, "cannot write to standard output")
                run = self.finish(self.start(command, stdout=self.closed_pipe()))
                self.assertEqual(run.stderr, "")


if __name__ == "__main__":
    main()
