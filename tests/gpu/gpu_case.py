"""What the GPU tests share. Each takes the path of a bench as argument."""

import csv
import io
import os
import subprocess
import sys
import unittest
from pathlib import Path

BENCH = Path(sys.argv[1]).resolve()
NO_GPU = 3
SKIPPED = 77

Row = dict[str, str]


def name_of(row: Row) -> str:
    return " ".join(row[column] for column in ("experiment", "variant", "x", "params"))


class GpuCase(unittest.TestCase):
    def measure(self, options: str, status: int = 0, **environment: object) -> list[Row]:
        result = subprocess.run(
            [BENCH, *options.split(), "--out", "-"],
            env=os.environ | {name: str(value) for name, value in environment.items()},
            capture_output=True,
            text=True,
            check=False,
        )
        rows = list(csv.DictReader(io.StringIO(result.stdout)))
        if result.returncode == NO_GPU and not rows:
            print(result.stderr, end="", flush=True)
            os._exit(SKIPPED)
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
