"""membench.measure, on kernels whose times are known."""

import gc
import itertools
import math
import os
import signal
import threading
import unittest
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unittest import mock

import membench
from bench_case import main
from package_case import cp, np, numbers

MIB = 1 << 20
MISS_US = MIB / cp.MISS_GBS / 1000  # for each MiB
PLAIN_US = MIB / 4000 / 1000


def ten_us(*read: cp.ndarray) -> None:
    cp.launch(10, *read)


def is_captured() -> bool:
    return cp.cuda.get_current_stream().ptr != 0


def on_call(number: int, action: Callable[[], object]) -> Callable[[], None]:
    calls = itertools.count()

    def function() -> None:
        if next(calls) == number:
            action()
        cp.launch(100)

    return function


class Figures(unittest.TestCase):
    def test_time_rate_and_floor(self) -> None:
        timing = membench.measure(ten_us, bytes=20_000_000)
        self.assertEqual((timing.low_us, timing.us, timing.high_us), (10, 10, 10))
        self.assertEqual((timing.gbs, timing.flags, timing.counters), (2000, (), {}))
        self.assertAlmostEqual(timing.floor_us, 5)
        self.assertRegex(repr(timing), r"^10.0 us, 2000 GB/s, 50% of .*\n  cold caches")

    def test_without_bytes_there_is_no_rate_or_floor(self) -> None:
        timing = membench.measure(ten_us)
        self.assertEqual((timing.us, timing.gbs, timing.floor_us), (10, None, None))
        self.assertRegex(repr(timing), r"^10.0 us\n")

    def test_without_memory_for_the_floor_it_still_times(self) -> None:
        with mock.patch.dict(os.environ, FAKE_FREE_MIB="1"):
            timing = membench.measure(ten_us, bytes=2 * MIB)
        self.assertEqual((timing.us, timing.floor_us), (10, None))
        self.assertIn("no GPU memory", repr(timing))

    def test_it_works_outside_the_main_thread(self) -> None:
        with ThreadPoolExecutor() as pool:
            timings = list(pool.map(membench.measure, [ten_us, lambda: cp.launch(30)]))
        self.assertEqual([timing.us for timing in timings], [10, 30])

    def test_calls_are_made_on_the_current_or_the_given_stream(self) -> None:
        seen = set()

        def function() -> None:
            seen.add(cp.cuda.get_current_stream().ptr)
            cp.launch(1000)

        with cp.Stream(77):  # with a `prepare` there is no graph, which has a stream of its own
            membench.measure(function, prepare=list)
        membench.measure(function, stream=cp.Stream(78), prepare=list)
        membench.measure(function, stream=79, prepare=list)
        self.assertEqual(seen, {77, 78, 79})
        self.assertEqual(cp.streams, [cp.Stream(0)])


class Caches(unittest.TestCase):
    def test_the_default_is_cold_and_each_state_is_named(self) -> None:
        x = numbers(2 * MIB)
        cold = membench.measure(lambda: ten_us(x))
        warm = membench.measure(lambda: ten_us(x), caches="warm")
        self.assertAlmostEqual(cold.us, 10 + 8 * MISS_US)
        self.assertEqual(warm.us, 10)
        self.assertRegex(repr(cold), "cold caches: L2 is flushed.*args=")
        self.assertIn("warm caches", repr(warm))

    def test_args_rotate_over_equal_copies_that_keep_each_other_out_of_l2(self) -> None:
        x, seen = numbers(2 * MIB), {}

        def function(copy: cp.ndarray, scale: float) -> None:
            seen[copy.data.ptr] = (copy[-1], scale)
            ten_us(copy)

        timing = membench.measure(function, args=(x, 0.5), bytes=x.nbytes)
        # The fake times a graph as it is captured, when two of its 64 calls find their copy in L2.
        self.assertAlmostEqual(timing.us, 10 + 8 * MISS_US * 62 / 64)
        self.assertAlmostEqual(timing.floor_us, 8 * PLAIN_US)
        self.assertEqual(list(seen.values()), [(x[-1], 0.5)] * 16)
        self.assertIn("16 copies", repr(timing))

    def test_arrays_that_a_callable_holds_itself_are_cold_too(self) -> None:
        x, weights = numbers(1024), numbers(MIB // 2)

        class Layer:
            named_parameters = None

            def parameters(self) -> list[cp.ndarray]:
                return [weights]

            def buffers(self) -> list[cp.ndarray]:
                return []

            def __call__(self, x: cp.ndarray) -> None:
                ten_us(x, weights)

        layer = Layer()
        holders = lambda x: ten_us(x, weights), partial(ten_us, weights), layer, lambda x: layer(x)
        for function in holders:
            timing = membench.measure(function, args=(x,))
            self.assertAlmostEqual(timing.us, 10 + 2 * MISS_US, delta=0.01)
            self.assertIn("flushed before each call", timing.method)

    def test_copies_keep_layout_alignment_nesting_and_identity(self) -> None:
        table = numbers(6 * 8).reshape(6, 8)
        for x in [table.T, table[1:, 1::3], table[::-1, ::-2], table[2, 3:4].reshape(())]:

            def function(a: cp.ndarray, rest: dict[str, list[object]], x: cp.ndarray = x) -> None:
                self.assertNotEqual(a.data.ptr, x.data.ptr)
                self.assertEqual((a.tolist(), a.strides), (x.tolist(), x.strides))
                self.assertEqual(a.data.ptr % 256, x.data.ptr % 256)
                self.assertIs(rest["same"][0], a)
                ten_us()

            with self.subTest(x.strides):
                membench.measure(function, args=(x, {"same": [x]}))

    def test_a_broadcast_argument_counts_as_the_memory_that_it_takes(self) -> None:
        row = numbers(MIB)
        rows = cp.ndarray((16, MIB), row.dtype, row.data, (0, row.itemsize))
        timing = membench.measure(lambda x: ten_us(x[0]), args=(rows,))
        self.assertAlmostEqual(timing.us, 10 + 4 * MISS_US, delta=0.1)

    def test_a_call_that_reads_a_part_of_its_argument_finds_it_cold(self) -> None:
        for table_mib, moved_bytes in [(128, None), (128, MIB // 2), (4, MIB // 2)]:
            table = cp.empty(table_mib * MIB, "uint8")
            timing = membench.measure(
                lambda x: ten_us(x[: MIB // 2]), args=(table,), bytes=moved_bytes
            )
            with self.subTest((table_mib, moved_bytes)):
                self.assertAlmostEqual(timing.us, 10 + MISS_US / 2, delta=0.02)
                self.assertNotIn("args=", timing.method)

    def test_a_thin_view_of_a_large_array_takes_few_copies(self) -> None:
        column = cp.empty((512, MIB), "uint8")[:, 0]
        with mock.patch("membench.timing.Copy", return_value=mock.Mock(values=(column,))) as copy:
            membench.measure(ten_us, args=(column,))
        self.assertEqual(copy.call_count, 3)

    def test_warm_calls_get_the_arguments_themselves(self) -> None:
        x = numbers()
        timing = membench.measure(
            lambda a: (self.assertIs(a, x), ten_us(a)), args=[x], caches="warm"
        )
        self.assertEqual(timing.us, 10)

    def test_prepare_comes_before_each_call_and_is_not_timed(self) -> None:
        x = numbers(2 * MIB)

        def prepare() -> None:
            x[0] = 0
            cp.launch(500, x)

        def function(a: cp.ndarray) -> None:
            self.assertEqual(a[0], 0)
            a[0] = 1
            ten_us(a)

        for caches, us in {"cold": 10 + 8 * MISS_US, "warm": 10}.items():
            timing = membench.measure(function, args=(x,), caches=caches, prepare=prepare)
            self.assertAlmostEqual(timing.us, us)


class Flags(unittest.TestCase):
    def assert_flagged(self, flag: str, function: Callable[[], object], **options: object) -> None:
        timing = membench.measure(function, **options)
        self.assertEqual((timing.us, timing.flags), (10, (flag,)))
        self.assertIn(f"{flag}: ", repr(timing))

    def test_a_callable_that_waits(self) -> None:
        self.assert_flagged("host-bound", lambda: (ten_us(), cp.cuda.Device().synchronize()))

    def test_a_callable_that_leaves_work_on_another_stream(self) -> None:
        self.assert_flagged("unjoined", lambda: (ten_us(), cp.core.fake_leave_unjoined()))

    def test_more_bytes_than_dram_can_move(self) -> None:
        self.assert_flagged("over-limit", ten_us, bytes=1e9)

    def test_bad_conditions(self) -> None:
        for flag, variables in [
            ("contended", {"FAKE_BUSY": "probe *"}),
            ("contended", {"FAKE_OTHER_STREAMS": "1"}),
            ("throttled", {"FAKE_CLOCK_MHZ": "1000"}),
        ]:
            with self.subTest(variables), mock.patch.dict(os.environ, variables):
                self.assert_flagged(flag, ten_us)

    def test_samples_that_differ(self) -> None:
        random = np.random.default_rng(3)
        timing = membench.measure(lambda: cp.launch(random.uniform(500, 2000)), prepare=list)
        self.assertEqual(timing.flags, ("noisy",))
        self.assertLess(timing.low_us, timing.high_us)


class Counters(unittest.TestCase):
    def test_they_are_those_of_one_call_in_the_state_that_was_timed(self) -> None:
        x = numbers(2 * MIB)
        for caches, dram_bytes in {"cold": x.nbytes, "warm": 0}.items():
            timing = membench.measure(ten_us, args=(x,), caches=caches, counters=True)
            self.assertEqual(timing.counters["dram_read_bytes"], dram_bytes)
            self.assertEqual(timing.counters["l2_bytes"], x.nbytes)
            self.assertEqual(timing.counters["sectors_per_load"], 4)
            self.assertNotIn("sectors_per_store", timing.counters)
            self.assertIn("shared_store_conflicts=0", repr(timing))

    def test_without_permission_it_says_why_and_still_times(self) -> None:
        with (
            mock.patch.dict(os.environ, FAKE_OBSTACLE="1"),
            self.assertWarnsRegex(RuntimeWarning, "only administrators") as warned,
        ):
            timing = membench.measure(ten_us, counters=True)
        self.assertEqual((timing.us, timing.counters), (10, {}))
        self.assertIn("only administrators", repr(timing))
        self.assertEqual(warned.filename, __file__)

    def test_a_counter_that_is_refused_costs_no_other(self) -> None:
        with mock.patch.dict(os.environ, FAKE_REFUSED_METRIC="dram_write_bytes"):
            counters = membench.measure(ten_us, args=(numbers(),), counters=True).counters
        self.assertNotIn("dram_write_bytes", counters)
        self.assertEqual(counters["dram_read_bytes"], 4096)


class Failures(unittest.TestCase):
    def assert_nothing_changed(self) -> None:
        self.assertEqual(cp.streams, [cp.Stream(0)])
        self.assertIs(signal.getsignal(signal.SIGINT), signal.default_int_handler)
        self.assertTrue(gc.isenabled())
        self.assertEqual(membench.measure(ten_us).us, 10)

    def setUp(self) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it

    def count_calls(self, **options: object) -> int:
        function = mock.Mock(side_effect=lambda: cp.launch(100))
        membench.measure(function, **options)
        return function.call_count

    def test_ctrl_c_in_any_call_passes_through(self) -> None:
        for number in range(self.count_calls(counters=True)):
            function = on_call(number, lambda: signal.raise_signal(signal.SIGINT))
            with self.subTest(number), self.assertRaises(KeyboardInterrupt):
                membench.measure(function, counters=True)
            self.assert_nothing_changed()

    def test_ctrl_c_at_any_moment_passes_through(self) -> None:
        for step in range(100):
            timer = threading.Timer(step / 20_000, os.kill, (os.getpid(), signal.SIGINT))
            with self.assertRaises(KeyboardInterrupt):
                timer.start()
                for _ in range(2000):
                    membench.measure(ten_us)
            timer.join()
            self.assertIs(signal.getsignal(signal.SIGINT), signal.default_int_handler)

    def test_an_exception_passes_through_and_ends_the_calls(self) -> None:
        for number in range(self.count_calls(prepare=ten_us, counters=True)):
            error = KeyError(number)
            function = mock.Mock(side_effect=on_call(number, mock.Mock(side_effect=error)))
            with self.subTest(number), self.assertRaises(KeyError) as raised:
                membench.measure(function, prepare=ten_us, counters=True, stream=cp.Stream(77))
            self.assertIs(raised.exception, error)
            self.assertEqual(function.call_count, number + 1)
            self.assert_nothing_changed()

    def test_an_exception_of_prepare_passes_through(self) -> None:
        with self.assertRaises(ZeroDivisionError):
            membench.measure(ten_us, prepare=lambda: 1 / 0)
        self.assert_nothing_changed()

    def test_no_graph_outlives_memory_that_is_given_back_to_the_driver(self) -> None:
        captured = []
        with mock.patch.object(cp.pool, "total_bytes", lambda: 10**9 - len(captured)):
            timing = membench.measure(
                lambda: captured.append(is_captured()) or ten_us(), caches="warm"
            )
        self.assertEqual((timing.us, sum(captured), captured[-1]), (10, 1, False))

    def test_a_callable_that_fails_only_in_a_capture_is_timed_without_one(self) -> None:
        refuse = mock.Mock(side_effect=RuntimeError("not permitted when stream is capturing"))
        timing = membench.measure(lambda: refuse() if is_captured() else ten_us())
        refuse.assert_called()
        self.assertEqual((timing.us, timing.flags), (10, ()))
        self.assert_nothing_changed()

    def test_an_error_of_the_gpu_is_raised_once(self) -> None:
        with (
            mock.patch.dict(os.environ, FAKE_REFUSAL="stop"),
            self.assertRaisesRegex(membench.Error, "invalid argument"),
        ):
            membench.measure(ten_us)
        self.assert_nothing_changed()

    def test_bad_arguments_are_named_before_any_call(self) -> None:
        function = mock.Mock()
        for kind, hint, options in [
            (ValueError, "'cold' or 'warm'", {"caches": "hot"}),
            *((ValueError, "bytes", {"bytes": n}) for n in (0, -1, math.nan, math.inf)),
            (TypeError, r"args=\(x,\)", {"args": numbers()}),
            (TypeError, "stream", {"stream": "default"}),
            (TypeError, "callable", {"prepare": 3}),
        ]:
            with self.subTest(options), self.assertRaisesRegex(kind, hint):
                membench.measure(function, **options)
        with self.assertRaisesRegex(TypeError, r"not `f\(x\)`"):
            membench.measure(np.ones(3))
        function.assert_not_called()
        self.assert_nothing_changed()


if __name__ == "__main__":
    main()
