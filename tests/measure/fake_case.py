"""What the tests on the fake GPU share. fake.h explains the events and the FAKE_ variables."""

import csv
import io
import os
import subprocess
import time
from dataclasses import dataclass
from typing import Any

from bench_case import BENCH, BenchCase

Row = dict[str, str]
CASES = 23
PATIENCE_SECONDS = 60
COPY = "--experiment global/copy"


@dataclass
class Run:
    stdout: str
    stderr: str
    rows: list[Row]
    events: list[str]

    def column(self, name: str, **wanted: str) -> list[str]:
        return [row[name] for row in self.rows if wanted.items() <= row.items()]

    def row(self, **wanted: str) -> Row:
        (row,) = (row for row in self.rows if wanted.items() <= row.items())
        return row

    def starting(self, *starts: str) -> list[str]:
        return [event for event in self.events if event.startswith(starts)]


class FakeCase(BenchCase):
    def start(
        self,
        *arguments: str,
        fake: dict[str, str] | None = None,
        **options: Any,  # noqa: ANN401 (they are Popen's)
    ) -> subprocess.Popen[str]:
        (self.folder / "trace").write_text("")
        env = options.pop("env", os.environ) | {"FAKE_TRACE": "trace"}
        env |= {f"FAKE_{name.upper()}": value for name, value in (fake or {}).items()}
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        process = subprocess.Popen(
            [BENCH, *arguments], cwd=self.folder, env=env, encoding="utf-8", **options
        )
        self.addCleanup(process.kill)
        return process

    def finish(self, process: subprocess.Popen[str], status: int = 0) -> Run:
        """The worker holds the pipes too, so this returns only if none is left behind."""
        stdout, stderr = process.communicate(timeout=PATIENCE_SECONDS)
        self.assertEqual(process.returncode, status, stderr)
        self.assertNotRegex(stderr or "", "Sanitizer|runtime error")
        out = self.folder / "out.csv"
        rows = self.parse(out.read_text("utf-8")) if out.is_file() else []
        return Run(stdout, stderr, rows, self.events())

    def command(self, *arguments: str, status: int = 0, **fake: str) -> Run:
        return self.finish(self.start(*arguments, fake=fake), status)

    def measure(self, options: str = "", /, status: int = 0, **fake: str) -> Run:
        (self.folder / "out.csv").unlink(missing_ok=True)
        return self.command("--out", "out.csv", *options.split(), status=status, **fake)

    def parse(self, text: str) -> list[Row]:
        """Fails on half a row."""
        self.assertEqual(text[-1:], "\n")
        header, *records = csv.reader(io.StringIO(text), strict=True)
        return [dict(zip(header, record, strict=True)) for record in records]

    def events(self) -> list[str]:
        return (self.folder / "trace").read_text().splitlines()

    def files(self) -> list[str]:
        paths = (path for path in self.folder.rglob("*") if path.is_file())
        return sorted(str(path.relative_to(self.folder)) for path in paths if path.name != "trace")

    def wait_until_hanging(self, lines: int = 0) -> None:
        """And until out.csv has so many lines."""
        out = self.folder / "out.csv"
        deadline = time.monotonic() + PATIENCE_SECONDS
        while "hanging" not in self.events() or (
            lines and (not out.exists() or out.read_text().count("\n") < lines)
        ):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)

    def assert_refused(self, *arguments: str, saying: str) -> None:
        """As bad usage: at once, with no file, and before the GPU is touched."""
        before = self.files()
        run = self.command(*arguments, status=2)
        self.assert_says(run.stderr, saying)
        self.assertEqual((run.stdout, run.events, self.files()), ("", [], before))
