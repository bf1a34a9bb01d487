"""Bad conditions that are harmless to bring about on a real GPU. Takes the disguised bench."""

import random
import tempfile
from pathlib import Path

from gpu_case import GpuCase, Row, busy_neighbour, main, name_of

MIB = 1 << 20
COPY = "--experiment global/stream --set bytes=1Gi"


def statuses(rows: list[Row]) -> dict[str, str]:
    return {row["variant"]: row["status"] for row in rows}


class BrokenKernel(GpuCase):
    def test_one_missing_store_fails_the_case(self) -> None:
        (row,) = self.measure(f"{COPY} --variant copy --counters off", 1, COPY_DAMAGE="short")
        self.assertEqual((row["status"], row["value"]), ("failed", ""))
        self.assertIn("wrong answer in 4 of", row["note"])

    def test_a_fault_in_one_shape_is_named(self) -> None:
        (row,) = self.measure(f"{COPY} --variant copy --counters off", 1, COPY_DAMAGE="shape")
        self.assertIn("(with threads=512 ", row["note"])

    def test_a_kernel_that_goes_wrong_while_it_is_timed_fails(self) -> None:
        options = "--experiment transfer/copy --quick --variant mapped --counters off"
        row = self.measure(options, 1, COPY_DAMAGE="late")[0]
        self.assertIn("after it was timed", row["note"])

    def test_one_missing_store_to_the_host_fails_too(self) -> None:
        options = "--experiment transfer/copy --quick --set direction=to-host --counters off"
        rows = self.measure(options, 1, COPY_DAMAGE="short")
        self.assertEqual([row["status"] for row in rows], ["ok", "ok", "ok", "failed"])
        self.assertIn("wrong answer in 4 of", rows[-1]["note"])

    def test_right_answer_with_extra_traffic_is_refuted(self) -> None:
        (row,) = self.measure(f"{COPY} --variant copy", COPY_DAMAGE="twice")
        if not row["evidence"]:
            self.skipTest("no counters")
        self.assertEqual((row["status"], row["evidence"]), ("ok", "refuted"))

    def test_fault_costs_only_its_case(self) -> None:
        options = "--experiment global/stream,shared/latency --set bytes=16Ki --counters off"
        rows = self.measure(options, 1, COPY_DAMAGE="fault")
        (failed,) = [row for row in rows if row["status"] != "ok"]
        self.assertEqual(failed["variant"], "copy")
        self.assertIn("illegal memory access", failed["note"])
        self.assertEqual(rows[-1]["experiment"], "shared/latency")


class BrokenInterpolation(GpuCase):
    JOB = "--experiment texture/interpolate --set keys=4M --set lookups=1Mi"

    def test_one_lost_query_fails_every_variant(self) -> None:
        rows = self.measure(f"{self.JOB} --counters off", 1, LOST_QUERIES=1)
        self.assertEqual({row["status"] for row in rows}, {"failed"})

    def test_a_plain_bisection_under_another_name_is_refuted(self) -> None:
        for row in self.measure(self.JOB, INTERPOLATION_METHOD=0):
            if not row["evidence"]:
                self.skipTest("no counters")
            with self.subTest(name_of(row)):
                evidence = "confirmed" if row["variant"] == "global" else "refuted"
                self.assertEqual((row["status"], row["evidence"]), ("ok", evidence))


class OtherCards(GpuCase):
    def test_small_turing_card(self) -> None:
        rows = self.measure(
            "--quick --counters off",
            SM_VERSION=75,
            SM_COUNT=14,
            THREADS_PER_SM=1024,
            L2_BYTES=2 * MIB,
            SHARED_BYTES=64 << 10,
            MEMORY_BYTES=3072 * MIB,
            FREE_BYTES=2560 * MIB,
        )
        self.assert_sound(rows)
        notes = {name_of(row).strip(): row["note"] for row in rows if row["status"] == "skipped"}
        self.assertIn("needs 3.01 GiB", notes[f"global/stream triad {1 << 30}"])
        self.assertIn("capability 9.0", notes["sync/iterate dependent-graph 65536"])
        self.assertIn("capability 9.0", notes["shared/cluster other-block 2"])

    def test_large_blackwell_card(self) -> None:
        rows = self.measure("--quick --counters off", SM_COUNT=148, L2_BYTES=126 * MIB)
        self.assert_sound(rows)


class LargeInputs(GpuCase):
    def test_more_than_2_to_the_32_elements(self) -> None:
        rows = self.measure("--experiment global/stream --set bytes=17Gi --counters off")
        self.assert_sound(rows)
        if "ok" not in statuses(rows).values():
            self.skipTest(rows[0]["note"])

    def test_one_key_past_the_texture_limit(self) -> None:
        search = "--experiment texture/search --set dist=log --set queries=1Mi --counters off"
        rows = self.measure(f"{search} --set keys={(1 << 30) + 1}")
        if "of GPU memory" in rows[0]["note"]:
            self.skipTest(rows[0]["note"])
        left_out = {variant for variant, status in statuses(rows).items() if status != "ok"}
        self.assertEqual(left_out, {"tex1Dfetch", "constant"})


class OwnTable(GpuCase):
    def test_every_variant_searches_it(self) -> None:
        numbers = random.Random(1)
        with tempfile.TemporaryDirectory() as folder:
            table, queries = Path(folder, "keys.txt"), Path(folder, "queries.txt")
            table.write_text(
                "energy\n" + "".join(f"{numbers.gauss(0, 1):.3E}\n" for _ in range(5001))
            )
            queries.write_text("".join(f"{numbers.gauss(0, 2)}\n" for _ in range(999)))
            for more in ("", f"--queries {queries}"):
                rows = self.measure(f"--table {table} --set type=f32,f64 --set queries=1Mi {more}")
                self.assert_sound(rows)
                self.assertEqual({(row["status"], row["x"]) for row in rows}, {("ok", "5001")})
                job = "--experiment texture/interpolate --set lookups=1Mi"
                rows = self.measure(f"--table {table} {job} {more}")
                self.assert_sound(rows)
                self.assertEqual({(row["status"], row["x"]) for row in rows}, {("ok", "5001")})

    def test_integers_that_a_double_would_merge(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder, "keys.txt")
            table.write_text("".join(f"{2**62 + 3 * i}\n" for i in range(5001)))
            for more in ("", f"--queries {table}"):
                rows = self.measure(f"--table {table} --set type=i64,u64 --set queries=1Mi {more}")
                self.assert_sound(rows)
                self.assertEqual({row["status"] for row in rows}, {"ok"})


class Contention(GpuCase):
    def test_flagged_only_while_another_process_runs(self) -> None:
        own = "--experiment shared/banks --set stride=1..8 --counters off"
        if any("contended" in row["flags"] for row in self.measure(own)):
            self.skipTest("the GPU is busy already")
        with busy_neighbour():
            rows = self.measure(own)
        self.assertGreater(sum("contended" in row["flags"] for row in rows), len(rows) / 2)


if __name__ == "__main__":
    main()
