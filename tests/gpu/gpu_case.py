"""What the GPU tests share. Each takes the path of a bench as argument."""

import csv
import io
import os
import subprocess
import sys
import unittest
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

BENCH = Path(sys.argv[1]).resolve()
NO_GPU = 3
SKIPPED = 77

Row = dict[str, str]


def name_of(row: Row) -> str:
    return " ".join(row[column] for column in ("experiment", "variant", "x", "params"))


def run_bench(*arguments: str, **environment: object) -> subprocess.CompletedProcess[str]:
    """Without a GPU, it skips all tests."""
    result = subprocess.run(
        [BENCH, *arguments],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode == NO_GPU and not result.stdout:
        print(result.stderr, end="", flush=True)
        os._exit(SKIPPED)
    return result


@contextmanager
def busy_neighbour() -> Iterator[None]:
    sizes = ",".join(str((2048 + step) << 20) for step in range(250))
    busy = f"--experiment global/stream --set bytes={sizes} --counters off --out -"
    with subprocess.Popen(
        [BENCH, *busy.split()], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as other:
        try:
            assert other.stdout
            other.stdout.readline()
            yield
        finally:
            other.terminate()


class GpuCase(unittest.TestCase):
    def measure(self, options: str, status: int = 0, **environment: object) -> list[Row]:
        result = run_bench(*options.split(), "--out", "-", **environment)
        rows = list(csv.DictReader(io.StringIO(result.stdout)))
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertTrue(rows)
        return rows

    def assert_sound(self, rows: list[Row]) -> None:
        """Each row was measured and not refuted, or was skipped with a reason."""
        for row in rows:
            with self.subTest(name_of(row)):
                self.assertIn(row["status"], ("ok", "skipped"), row["note"])
                self.assertTrue(row["value" if row["status"] == "ok" else "note"])
                if "contended" not in row["flags"]:
                    self.assertNotEqual(row["evidence"], "refuted", row["expected"])


def main() -> None:
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
