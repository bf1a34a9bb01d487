"""The package on a real GPU, with PyTorch, Triton and CuPy. It must be importable."""

import gc
import os
import signal
import sys
import time
import unittest

import membench

try:
    import torch
except ImportError:
    print("needs PyTorch")
    sys.exit(77)
if not torch.cuda.is_available():
    print("needs a GPU")
    sys.exit(77)

F = torch.nn.functional


def rms_norm(x: torch.Tensor, w: torch.Tensor) -> torch.Tensor:
    return F.rms_norm(x, w.shape, w, 1e-6)


def rms_norm_by_steps(x: torch.Tensor, w: torch.Tensor) -> torch.Tensor:
    return x * torch.rsqrt(x.float().square().mean(-1, keepdim=True) + 1e-6).to(x.dtype) * w


class OnGpu(unittest.TestCase):
    def setUp(self) -> None:
        self.x = torch.randn(2048, 4096, device="cuda", dtype=torch.bfloat16)
        self.w = torch.randn(4096, device="cuda", dtype=torch.bfloat16)
        self.args = (self.x, self.w)

    def tearDown(self) -> None:
        self.assertEqual(torch.cuda.current_stream(), torch.cuda.default_stream())
        self.assertTrue(gc.isenabled())
        self.assertNotEqual(
            torch.rand(1, device="cuda").item(), torch.rand(1, device="cuda").item()
        )


class Measure(OnGpu):
    def test_it_rotates_and_has_a_floor(self) -> None:
        t = membench.measure(rms_norm, args=self.args, bytes=2 * self.x.nbytes)
        self.assertIn("rotate", t.method)
        self.assertTrue(t.low_us <= t.us <= t.high_us)
        self.assertIn("of what is possible", repr(t))

    def test_the_arguments_keep_their_strides_and_values(self) -> None:
        seen, part = set(), self.x[1::2, 3:]
        before = part.clone()

        def negate(x: torch.Tensor) -> None:
            self.assertTrue(x.neg_() is x)
            seen.add((x.stride(), x.data_ptr() % 512))

        membench.measure(negate, args=(part,))
        self.assertEqual(seen, {(part.stride(), part.data_ptr() % 512)})
        self.assertTrue(torch.equal(part, before))

    def test_weights_that_do_not_rotate_are_cold_too(self) -> None:
        weights = torch.randn(2048, 4096, device="cuda", dtype=torch.bfloat16)
        self.assertIn("flushed", membench.measure(weights.mv, args=(self.w,)).method)

    def test_no_graph_is_replayed_on_memory_that_a_rival_has_released(self) -> None:
        def tidy(x: torch.Tensor, w: torch.Tensor) -> torch.Tensor:
            torch.cuda.empty_cache()
            return rms_norm_by_steps(x, w)

        c = membench.compare({"steps": rms_norm_by_steps, "tidy": tidy}, args=self.args)
        self.assertTrue(c["tidy"].correct)

    def test_a_callable_that_waits_is_flagged(self) -> None:
        for function in (lambda x: x.sum().item(), lambda x: x[x > 0]):
            self.assertIn("host-bound", membench.measure(function, args=(self.x,)).flags)

    def test_slow_python_is_not(self) -> None:
        t = membench.measure(lambda: time.sleep(0.012) or rms_norm(*self.args))
        self.assertNotIn("host-bound", t.flags)

    def test_random_numbers_and_products_and_gradients_can_be_timed(self) -> None:
        a = self.x[:256, :256].clone().requires_grad_()
        for function in (
            F.dropout,
            lambda a: a @ a,
            lambda a: torch.autograd.grad((a @ a).sum(), a),
        ):
            self.assertGreater(membench.measure(function, args=(a,)).us, 0)

    def test_it_uses_the_current_stream_or_the_given_one(self) -> None:
        stream, seen = torch.cuda.Stream(), []

        def note() -> None:
            seen.append(torch.cuda.current_stream().cuda_stream)
            self.x.neg_()

        with torch.cuda.stream(stream):
            self.assertNotIn("unjoined", membench.measure(note).flags)
        self.assertEqual(seen[0], stream.cuda_stream)
        seen.clear()
        membench.measure(note, stream=stream)
        self.assertEqual(seen[0], stream.cuda_stream)

    def test_work_that_ignores_the_current_stream_is_not_lost_in_a_graph(self) -> None:
        def on_default(x: torch.Tensor, w: torch.Tensor) -> None:
            w.neg_()
            with torch.cuda.stream(torch.cuda.default_stream()):
                x.neg_()

        whole = membench.measure(torch.Tensor.neg_, args=(self.x,)).us
        self.assertGreater(membench.measure(on_default, args=self.args).us, 0.7 * whole)

    def test_it_does_not_wait_for_other_streams(self) -> None:
        membench.measure(rms_norm, args=self.args)
        other = torch.cuda.Stream()
        with torch.cuda.stream(other):
            torch.cuda._sleep(2 * 10**9)
        self.assertIn("contended", membench.measure(rms_norm, args=self.args).flags)
        self.assertFalse(other.query())
        other.synchronize()

    def test_an_exception_or_ctrl_c_passes_through_at_any_call(self) -> None:
        for kind in (ZeroDivisionError, KeyboardInterrupt):
            for first_bad in (0, 1, 2, 3, 9):
                calls = iter(range(10**6))

                def fail(x: torch.Tensor) -> None:
                    x.neg_()
                    if next(calls) >= first_bad:  # noqa: B023
                        os.kill(os.getpid(), signal.SIGINT) if kind is KeyboardInterrupt else 1 / 0  # noqa: B023

                with self.subTest(kind, call=first_bad), self.assertRaises(kind):
                    membench.measure(fail, args=(self.x,))
                self.assertIs(signal.getsignal(signal.SIGINT), signal.default_int_handler)
                self.tearDown()

    def test_counters_leave_the_profiler_working(self) -> None:
        t = membench.measure(torch.neg, args=(self.x,), counters=True)
        if t.notes:
            self.skipTest(t.notes[0])
        self.assertAlmostEqual(t.counters["dram_read_bytes"] / self.x.nbytes, 1, delta=0.05)
        self.assertEqual(t.counters["sectors_per_load"], t.counters["sectors_per_store"])
        self.assertEqual(t.counters["shared_store_conflicts"], 0)
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
            self.x.neg().sum().item()
        self.assertTrue(any("neg" in event.name for event in profile.events()))

    def test_triton(self) -> None:
        import triton
        import triton.language as tl

        globals()["tl"] = tl

        @triton.jit
        def double(x, y):  # noqa: ANN001, ANN202
            i = tl.program_id(0) * 1024 + tl.arange(0, 1024)
            tl.store(y + i, 2 * tl.load(x + i))

        def mine(x: torch.Tensor) -> torch.Tensor:
            y = torch.empty_like(x)
            double[(x.numel() // 1024,)](x, y)
            return y

        c = membench.compare({"torch": lambda x: 2 * x, "mine": mine}, args=(self.x,))
        self.assertTrue(c["mine"].correct, c)

    def test_cupy(self) -> None:
        import cupy

        x = cupy.random.rand(1024, 1024, dtype="float32")[::-1]
        functions = {"sum": lambda x: x + x, "product": lambda x: 2 * x, "wrong": lambda x: x + 1}
        with cupy.cuda.Stream(non_blocking=True):
            c = membench.compare(functions, args=(x,), bytes=2 * x.nbytes)
        self.assertEqual([entry.correct for entry in c.values()], [True, True, False], c)


class Compare(OnGpu):
    def assert_wrong(self, function: object, reason: str, first: object = rms_norm) -> None:
        c = membench.compare({"first": first, "mine": function}, args=self.args)
        self.assertEqual(
            (c["first"].correct, c["mine"].correct, c.winner), (True, False, "first"), c
        )
        self.assertIn(reason, c["mine"].reason)

    def test_right_callables_pass_and_the_fused_one_wins(self) -> None:
        c = membench.compare({"steps": rms_norm_by_steps, "fused": rms_norm}, args=self.args)
        self.assertEqual((c["fused"].correct, c.winner), (True, "fused"), c)
        self.assertNotIn("single", c["fused"].flags)

    def test_results_of_inference_mode(self) -> None:
        functions = {"first": rms_norm, "mine": torch.inference_mode()(rms_norm)}
        self.assertTrue(membench.compare(functions, args=self.args)["mine"].correct)
        with torch.inference_mode():
            self.assertTrue(membench.compare(functions, args=self.args)["mine"].correct)

    def test_missing_weights(self) -> None:
        self.assert_wrong(lambda x, w: F.rms_norm(x, w.shape), "differs")

    def test_a_part_that_is_not_written(self) -> None:
        def most(x: torch.Tensor, w: torch.Tensor) -> torch.Tensor:
            y = torch.empty_like(x)
            torch.mul(x[:-1], w, out=y[:-1])
            return y

        self.assert_wrong(most, "differs", torch.mul)

    def test_a_saved_result(self) -> None:
        saved = rms_norm(*self.args)
        for function in (lambda x, w: saved, lambda x, w: saved.clone()):
            self.assert_wrong(function, "second call")
        c = membench.compare({"first": lambda: rms_norm(*self.args), "mine": lambda: saved})
        self.assertFalse(c["mine"].correct)
        self.assertTrue(torch.equal(saved, rms_norm(*self.args)))

    def test_a_result_that_is_kept_until_the_inputs_change_is_timed_being_made(self) -> None:
        kept = {}

        def keeping(x: torch.Tensor, w: torch.Tensor) -> torch.Tensor:
            if kept.get(id(x), (None, None, None))[1] != x._version:
                kept[id(x)] = x, x._version, rms_norm(x, w)
            return kept[id(x)][2]

        c = membench.compare({"first": rms_norm, "mine": keeping}, args=self.args)
        self.assertIn("single", c["mine"].flags, c)
        self.assertGreater(c["mine"].us, 0.8 * c["first"].us)

    def test_a_changed_input(self) -> None:
        before = self.x.clone()
        self.assert_wrong(torch.Tensor.mul_, "changes array argument 1", torch.mul)
        self.assertTrue(torch.equal(self.x, before))

    def test_updates_in_place(self) -> None:
        def add(times: int) -> object:
            return lambda x, w: x.add_(w, alpha=times) is None or None

        c = membench.compare({"two": add(2), "again": add(2), "many": add(999)}, args=self.args)
        self.assertEqual([entry.correct for entry in c.values()], [True, True, False], c)

    def test_a_write_past_the_end(self) -> None:
        def too_far(x: torch.Tensor, w: torch.Tensor) -> None:
            x.as_strided((x.numel() + 64,), (1,)).neg_()

        self.assert_wrong(too_far, "past the end", lambda x, w: x.neg_() is None or None)

    def test_an_unjoined_stream(self) -> None:
        other = torch.cuda.Stream()

        def elsewhere(x: torch.Tensor, w: torch.Tensor) -> torch.Tensor:
            with torch.cuda.stream(other):
                return rms_norm(x, w)

        self.assert_wrong(elsewhere, "does not join")

    def test_results_that_prove_nothing(self) -> None:
        for value in (float("nan"), 0):
            self.x.fill_(value)
            c = membench.compare(
                {"first": rms_norm, "mine": lambda x, w: x.clone()}, args=self.args
            )
            self.assertEqual((c["mine"].correct, c.winner), (None, None), c)


if __name__ == "__main__":
    unittest.main()
