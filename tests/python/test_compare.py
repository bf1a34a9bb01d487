"""membench.compare: who wins, and that no wrong callable does."""

import dataclasses
import functools
import math
import unittest
from collections.abc import Callable

import membench
from bench_case import main
from package_case import cp, doubling, np, numbers

Array = cp.ndarray
Function = Callable[..., object]


def against(
    mine: Function, first: Function | None = None, **options: object
) -> membench.Comparison:
    """Unless it launches more, `mine` takes 1 us, and the first 20 us."""
    first = first or (lambda x: cp.asarray(2 * x))
    functions = {
        "first": lambda *args: (cp.launch(20), first(*args))[1],
        "mine": lambda *args: (cp.launch(1), mine(*args))[1],
    }
    return membench.compare(functions, **{"args": (numbers(),), "caches": "warm"} | options)


def double_in_place(x: Array) -> None:
    x[...] = np.minimum(2 * x, 1e6)


def double_into(x: Array, y: Array) -> None:
    y[...] = 2 * x


class Contest(unittest.TestCase):
    def test_the_fastest_wins(self) -> None:
        functions = {"slow": doubling(30), "fast": doubling(10), "middle": doubling(15)}
        comparison = membench.compare(functions, args=(numbers(),), bytes=8192)
        self.assertEqual(comparison.winner, "fast")
        self.assertEqual(
            [(name, entry.us, entry.correct) for name, entry in comparison.items()],
            [("slow", 30, True), ("fast", 10, True), ("middle", 15, True)],
        )
        self.assertAlmostEqual(comparison["slow"].floor_us, 8192 / 4000e3)
        self.assertRegex(repr(comparison), "^fast is 1.50 times as fast as middle")
        self.assertIn("cold caches", repr(comparison))

    def test_a_small_difference_is_a_tie(self) -> None:
        functions = {"a": doubling(100), "b": doubling(101), "c": doubling(200)}
        comparison = membench.compare(functions, args=(numbers(),))
        self.assertIsNone(comparison.winner)
        self.assertRegex(repr(comparison), r"^A tie: a and b\.")

    def test_a_time_that_dram_does_not_allow_cannot_win(self) -> None:
        functions = {"a": doubling(1000), "b": doubling(1)}
        comparison = membench.compare(functions, args=(numbers(),), bytes=1e9)
        self.assertEqual((comparison.winner, comparison["b"].flags), ("a", ("over-limit",)))

    def test_each_gets_its_own_counters(self) -> None:
        functions = {"a": doubling(10), "b": lambda x: (cp.launch(10, x), 2 * x)[1]}
        comparison = membench.compare(functions, args=(numbers(),), counters=True)
        self.assertEqual([e.counters["dram_read_bytes"] for e in comparison.values()], [0, 4096])

    def test_an_exception_passes_through(self) -> None:
        with self.assertRaises(ZeroDivisionError):
            against(lambda x: 1 / 0)
        self.assertEqual(cp.streams, [cp.Stream(0)])

    def test_bad_arguments_are_named(self) -> None:
        for functions in [{}, [doubling(1)], {"a": 3}]:
            with self.subTest(functions), self.assertRaisesRegex(TypeError, "callable"):
                membench.compare(functions)
        for name in ["rtol", "atol"]:
            for value in [-1, math.nan]:
                with self.subTest((name, value)), self.assertRaisesRegex(ValueError, name):
                    against(lambda x: 2 * x, **{name: value})


class Right(unittest.TestCase):
    def assert_wins(self, comparison: membench.Comparison) -> None:
        self.assertEqual((comparison.winner, comparison["mine"].us), ("mine", 1), comparison)
        self.assertIs(comparison["mine"].correct, True)

    def test_rounding_is_allowed_for_in_each_type(self) -> None:
        for dtype in ["float16", "float32", "float64", "complex64"]:
            with self.subTest(dtype):
                self.assert_wins(against(lambda x: x / 3 * 6, args=(numbers(dtype=dtype),)))

    def test_a_tolerance_can_be_given(self) -> None:
        self.assert_wins(against(lambda x: 2.01 * x, rtol=0.01))
        self.assert_wins(against(lambda x: 2 * x + 0.5, atol=1))

    def test_in_place_and_the_arguments_stay_as_they_were(self) -> None:
        x = numbers()
        self.assert_wins(against(double_in_place, double_in_place, args=(x,)))
        self.assertEqual(x.tolist(), numbers().tolist())

    def test_an_output_argument(self) -> None:
        self.assert_wins(against(double_into, double_into, args=(numbers(), 0 * numbers())))

    def test_an_output_argument_that_holds_the_result_of_either_already(self) -> None:
        def mine(x: Array, y: Array) -> None:
            y[...] = x / 7 * 14

        for earlier in [double_into, mine]:
            args = numbers(), numbers()
            earlier(*args)
            with self.subTest(earlier.__name__):
                self.assert_wins(against(mine, double_into, args=args))

    def test_results_by_name_in_any_order(self) -> None:
        self.assert_wins(against(lambda x: {"b": 3 * x, "a": -x}, lambda x: {"a": -x, "b": 3 * x}))

    def test_results_in_a_dataclass(self) -> None:
        pair = dataclasses.make_dataclass("Pair", ["a", "b"])
        self.assert_wins(against(lambda x: pair(x + x, -x), lambda x: pair(2 * x, -x)))

    def test_an_output_that_each_call_reuses(self) -> None:
        y = numbers()
        self.assert_wins(against(lambda x: (double_into(x, y), y)[1]))

    def test_a_result_in_another_layout(self) -> None:
        table = numbers().reshape(16, 64)
        self.assert_wins(against(lambda x: (2 * x.T.copy()).T, args=(table,)))

    def test_several_results_and_those_on_the_host(self) -> None:
        def several(x: Array) -> object:
            return {"twice": 2 * x, "more": (float(x[0]), None, "text")}

        self.assert_wins(against(several, several))

    def test_inputs_that_are_not_among_args(self) -> None:
        x = numbers()
        self.assert_wins(against(lambda: x + x, lambda: 2 * x, args=()))


class Wrong(unittest.TestCase):
    def assert_wrong(self, comparison: membench.Comparison, reason: str) -> None:
        mine = comparison["mine"]
        self.assertEqual((comparison.winner, mine.correct), ("first", False), comparison)
        self.assertTrue(math.isnan(mine.us))
        self.assertRegex(repr(comparison), f"mine +WRONG: .*{reason}")

    def test_one_wrong_element(self) -> None:
        def mine(x: Array) -> Array:
            y = 2 * x
            y[700] += 1
            return y

        self.assert_wrong(against(mine), "differs in 1 element.* at 700")
        self.assert_wrong(against(mine, args=(numbers(dtype="int32"),)), "differs in 1 ")

    def test_a_small_error_in_all(self) -> None:
        self.assert_wrong(against(lambda x: 2.01 * x), "differs")
        self.assert_wrong(against(lambda x: x / 3 * 6 + 1e-5, rtol=0, atol=0), "differs")

    def test_another_shape_type_or_number_of_results(self) -> None:
        self.assert_wrong(against(lambda x: 2 * x[1:]), r"\(1023,\)")
        self.assert_wrong(against(lambda x: 2 * x.astype("float64")), "float64")
        self.assert_wrong(against(lambda x: None), "returns 0 results")

    def test_results_under_each_others_names(self) -> None:
        comparison = against(lambda x: {"b": -x, "a": 3 * x}, lambda x: {"a": -x, "b": 3 * x})
        self.assert_wrong(comparison, "differs")

    def test_a_wrong_result_on_the_host(self) -> None:
        self.assert_wrong(against(lambda x: float(x[1]), lambda x: float(x[0])), "result has")

    def test_a_part_that_is_left_as_the_allocator_gave_it(self) -> None:
        inputs = numbers()

        def mine(x: Array = inputs) -> Array:
            y = cp.empty(x.shape, x.dtype)
            y[:-1] = 2 * x[:-1]
            return y

        for args in [(inputs,), ()]:
            stale = [cp.asarray(2 * inputs) for _ in range(8)]
            del stale
            with self.subTest(len(args)):
                comparison = against(mine, lambda x=inputs: cp.asarray(2 * x), args=args)
                self.assert_wrong(comparison, "at 1023")

    def test_a_part_of_an_output_argument_that_was_right_already(self) -> None:
        args = numbers(), 2 * numbers()
        comparison = against(lambda x, y: double_into(x[1:], y[1:]), double_into, args=args)
        self.assert_wrong(comparison, "array argument 2 differs")

    def test_a_saved_result(self) -> None:
        for dtype in ["float32", "int32"]:
            x = numbers(dtype=dtype)
            saved = 2 * x
            with self.subTest(dtype):
                self.assert_wrong(against(lambda _, y=saved: y, args=(x,)), "differs")
            with self.subTest(f"a copy, {dtype}"):
                self.assert_wrong(against(lambda _, y=saved: y.copy(), args=(x,)), "differs")
            with self.subTest(f"with no args, {dtype}"):
                comparison = against(functools.cache(lambda x=x: 2 * x), lambda x=x: 2 * x, args=())
                self.assert_wrong(comparison, "differs")

    def test_a_saved_result_that_the_scale_of_the_input_does_not_change(self) -> None:
        saved = numbers() / numbers().max()
        self.assert_wrong(against(lambda x: saved.copy(), lambda x: x / x.max()), "differs")

    def test_results_that_are_saved_by_address(self) -> None:
        saved = {}
        comparison = against(lambda x: saved.setdefault(x.data.ptr, 2 * x).copy())
        self.assert_wrong(comparison, "differs")

    def test_a_result_that_is_kept_while_the_input_is_the_same_gains_nothing(self) -> None:
        kept = {}

        def mine(x: Array) -> Array:
            if kept.get("x") != x.tobytes():
                kept.update(x=x.tobytes(), y=doubling(50)(x))
            return kept["y"].copy()

        comparison = against(mine)
        self.assertEqual((comparison.winner, comparison["mine"].us), ("first", 51))

    def test_results_that_are_saved_by_content_gain_nothing(self) -> None:
        saved = {}

        def mine(x: Array) -> Array:
            if x.tobytes() not in saved:
                saved[x.tobytes()] = doubling(50)(x)
            return saved[x.tobytes()].copy()

        self.assertEqual(against(mine).winner, "first")

    def test_one_that_goes_wrong_when_it_is_repeated(self) -> None:
        factors = iter([2] * 10)
        self.assert_wrong(against(lambda x: next(factors, 3) * x), "differs")

    def test_a_changed_input(self) -> None:
        x = numbers()
        comparison = against(lambda x: (double_in_place(x), x)[1], args=(x,))
        self.assert_wrong(comparison, "changes array argument 1")
        self.assertEqual(x.tolist(), numbers().tolist())

    def test_a_write_beside_an_argument(self) -> None:
        for offset, side in {4096: "past the end", -4: "before the start"}.items():

            def mine(x: Array, offset: int = offset) -> Array:
                Array(1, x.dtype, x.data + offset)[0] = 0
                return 2 * x

            self.assert_wrong(against(mine), side)

    def test_in_place(self) -> None:
        for mine in [lambda x: None, lambda x: double_in_place(x[1:])]:
            self.assert_wrong(against(mine, double_in_place), "array argument 1 differs")

    def test_work_that_is_left_on_another_stream(self) -> None:
        comparison = against(lambda x: (cp.core.fake_leave_unjoined(), 2 * x)[1])
        self.assert_wrong(comparison, "does not join")


class Unverified(unittest.TestCase):
    def assert_unverified(self, comparison: membench.Comparison, reason: str) -> None:
        self.assertEqual((comparison.winner, comparison["mine"].correct), (None, None), comparison)
        self.assertEqual(comparison["mine"].us, 1)
        self.assertRegex(repr(comparison), f"unverified: .*{reason}")

    def test_a_baseline_of_nan(self) -> None:
        self.assert_unverified(against(lambda x: x * np.nan, lambda x: x * np.nan), "NaN")

    def test_a_baseline_of_zeros_unless_that_is_meant(self) -> None:
        self.assert_unverified(against(lambda x: x - x, lambda x: 0 * x), "may_be_zero")
        self.assertEqual(against(lambda x: x - x, lambda x: 0 * x, may_be_zero=True).winner, "mine")

    def test_callables_that_leave_nothing_to_check(self) -> None:
        self.assert_unverified(against(lambda x: None, lambda x: None), "returns nothing")

    def test_an_update_that_is_within_the_tolerance(self) -> None:
        def nudge(x: Array) -> None:
            x *= 1.000001

        self.assert_unverified(against(lambda x: None, nudge), "less than the tolerance")

    def test_a_baseline_that_differs_from_itself(self) -> None:
        random = np.random.default_rng(2)
        comparison = against(lambda x: 2 * x, lambda x: x * random.uniform(1, 2))
        self.assert_unverified(comparison, "first is wrong")

    def test_a_lone_callable(self) -> None:
        comparison = membench.compare({"mine": doubling(1)}, args=(numbers(),))
        self.assert_unverified(comparison, "nothing to compare")


if __name__ == "__main__":
    main()
