"""What the tests of predictions share."""

import json

from bench_case import BenchCase


class PatternCase(BenchCase):
    def ask(self, command: str, *more: str) -> dict:
        name, *options = command.split()
        return json.loads(self.bench(name, "--predict", "--json", *options, *more).stdout)

    def predict(self, options: str, *more: str) -> list[dict]:
        return [p["predicted"] for p in self.ask(f"pattern {options}", *more)["patterns"]]

    def assert_refused(self, command: str, *saying: str) -> None:
        result = self.bench(*command.split(), status=2)
        self.assert_says(result.stderr, *saying)
        self.assertEqual(result.stdout, "")
