"""examples/own-kernel, which is linked as a user's program is."""

from gpu_case import GpuCase, main


class OwnKernel(GpuCase):
    def test_both_kernels_are_verified_timed_and_counted(self) -> None:
        rows = self.measure("--set bytes=16,1Gi")
        self.assertEqual([row["status"] for row in rows], ["ok"] * 4)
        self.assertGreater(int(rows[-1]["registers"]), 0)
        if rows[-1]["load_sectors"]:
            self.assertEqual(int(rows[-1]["load_sectors"]), 2**30 // 32)

    def test_the_baseline_runs_even_if_it_is_not_selected(self) -> None:
        rows = self.measure("--quick --variant vector --counters off")
        self.assertEqual([row["variant"] for row in rows], ["scalar", "vector"])


if __name__ == "__main__":
    main()
