"""The real bench, where it finds no GPU. Any that the machine has are hidden from it."""

import ctypes
import os
import unittest

from bench_case import BenchCase, main

os.environ["CUDA_VISIBLE_DEVICES"] = ""
BAD_USAGE, NO_GPU = 2, 3


def has_driver() -> bool:
    try:
        return bool(ctypes.CDLL("libcuda.so.1"))
    except OSError:
        return False


class WithoutGpu(BenchCase):
    def test_a_run_says_why_and_leaves_no_file(self) -> None:
        for arguments in [
            [],
            ["health"],
            ["--device", "all"],
            ["--out", "new/run.csv"],
            ["--out", "-"],
        ]:
            result = self.bench(*arguments, status=NO_GPU)
            self.assertRegex(result.stderr, "bench: (no GPU|the driver supports)")
            self.assertEqual(result.stdout, "")
            self.assertEqual(list(self.folder.iterdir()), [])

    @unittest.skipIf(has_driver(), "this machine has a driver")
    def test_a_missing_driver_is_named(self) -> None:
        self.assertIn("no NVIDIA driver", self.bench(status=NO_GPU).stderr)
        self.assertIn("no NVIDIA driver", self.bench("doctor", status=NO_GPU).stdout)

    def test_an_earlier_file_survives(self) -> None:
        earlier = self.folder / "run.csv"
        earlier.write_text(self.EARLIER)
        self.bench("--out", "run.csv", status=NO_GPU)
        self.assertEqual(earlier.read_text(), self.EARLIER)

    def test_list_and_help_work(self) -> None:
        listing = self.bench("list", "*", status=0).stdout
        for part in ["texture/search", "tex1Dfetch", "keys=", "transfer/copy"]:
            self.assertIn(part, listing)
        self.assertIn("--suite", self.bench("--help", status=0).stdout)

    def test_a_later_experiment_refuses_no_setting_that_a_release_took(self) -> None:
        settings = {f"{row['x_name']}={row['x']}" for row in self.released_rows()}
        for setting in ["type=f64", "dist=log", "order=same", *sorted(settings)[::10]]:
            with self.subTest(setting):
                self.bench("--set", setting, status=NO_GPU)
        left_out = self.bench("--suite=texture", "--set=type=f32", status=NO_GPU).stderr
        self.assertIn("leaving out texture/interpolate", left_out)
        self.bench("--experiment=texture/search,shared/reduce", "--set=type=f64", status=BAD_USAGE)

    def test_usage_is_checked_before_the_gpu_is_sought(self) -> None:
        (self.folder / "table.txt").write_text("1\n2\nthree\n")
        for arguments, hint in [
            (["--suite", "textrue"], "texture"),
            (["--experiment", "texture/serch"], "texture/search"),
            (["--variant", "tex1dfech"], "tex1Dfetch"),
            (["--set", "kees=1K"], "keys"),
            (["--set", "dist=normal"], "clustered"),
            *((["--set", f"keys={value}"], value) for value in ["0", "-1", "1e99", "12abc"]),
            (["--quik"], "quick"),
            (["--device", "first"], "UUID"),
            (["lsit"], "list"),
            (["--table", "absent.txt"], "absent.txt"),
            (["--table", "table.txt"], "three"),
        ]:
            with self.subTest(arguments):
                self.assertIn(hint, self.bench(*arguments, status=BAD_USAGE).stderr)


if __name__ == "__main__":
    main()
