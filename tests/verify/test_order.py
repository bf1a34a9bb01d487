"""A warm figure does not depend on the variant that ran before it. Takes the bench of hints.cu."""

from gpu_case import GpuCase, main


class Order(GpuCase):
    def test_streaming_hints_gain_nothing_from_what_a_rival_left_in_l2(self) -> None:
        rows = self.measure("--counters off")
        times = [float(row["value"]) for row in rows if row["variant"] == "streaming"]
        self.assertEqual(len(times), 3)
        # The gap between launches differs by 3% of such a copy.
        self.assertLess(max(times) / min(times), 1.06, times)


if __name__ == "__main__":
    main()
