"""A run is whole though some of its planned cases leave no row."""

import json

from bench_case import main
from fake_case import FakeCase

SMS = "--experiment own/sms --counters off"


class Omitted(FakeCase):
    def assert_whole(self) -> None:
        (run,) = json.loads(self.bench("report", "--json", "out.csv").stdout)["runs"]
        self.assertFalse(run["unfinished"])

    def test_wherever_they_lie(self) -> None:
        for sms, kept in {
            "98,99,100,101": ["98", "99"],
            "98,101,99": ["98", "99"],
            "100,101": ["100"],
        }.items():
            for options in (SMS, "--experiment own/sms", "--experiment own/sms,own/limit"):
                with self.subTest(sms=sms, options=options):
                    run = self.measure(f"{options} --set sm={sms}")
                    self.assertEqual(run.column("x", experiment="own/sms"), kept)
                    self.assert_whole()

    def test_a_last_case_that_is_omitted_late_closes_the_run(self) -> None:
        # Each point's MiB takes longer to allocate than a row waits for the next.
        run = self.measure(f"{SMS} --set sm=99,100", gib_seconds="1300")
        self.assertEqual(run.column("status"), ["ok", "skipped"])
        self.assert_whole()


main()
