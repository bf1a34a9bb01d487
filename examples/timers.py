"""Sets membench.measure beside Triton's timers, and beside a graph over rotating buffers."""

import statistics
import time
from collections.abc import Callable
from functools import partial

import membench
import torch  # type: ignore[import-not-found]
from triton.testing import do_bench, do_bench_cudagraph  # type: ignore[import-not-found]

Kernel = Callable[..., torch.Tensor]


def rms_norm(x: torch.Tensor, w: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.rms_norm(x, w.shape, w, 1e-6)


def copy(x: torch.Tensor) -> torch.Tensor:
    """By a kernel. In a graph, a very large cudaMemcpy is far slower than outside one."""
    return x * 1


def after_slow_python(kernel: Kernel, *args: torch.Tensor) -> torch.Tensor:
    end = time.perf_counter() + 200e-6
    while time.perf_counter() < end:
        pass
    return kernel(*args)


def rotating_graph_us(kernel: Kernel, args: tuple[torch.Tensor, ...]) -> float:
    """Each call has its own inputs and result, 1 GiB of them in all."""
    count = max(2, 2**29 // args[0].nbytes)
    copies = [[array.clone() for array in args] for _ in range(count)]
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = [kernel(*own) for own in copies]
    times = []
    for _ in range(9):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        graph.replay()
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end) * 1000 / len(results))
    return float(statistics.median(times))


def print_row(name: str, kernel: Kernel, args: tuple[torch.Tensor, ...]) -> None:
    call, slow, size = partial(kernel, *args), partial(after_slow_python, kernel), args[0].nbytes
    timing = membench.measure(kernel, args=args, bytes=2 * size)
    figures = [
        rotating_graph_us(kernel, args),
        timing.us,
        membench.measure(slow, args=args).us,
        membench.measure(call).us,
        timing.floor_us,
        1000 * do_bench(call, return_mode="median"),
        1000 * do_bench(partial(slow, *args), return_mode="median"),
        1000 * do_bench_cudagraph(call, return_mode="median"),
    ]
    print(f"{name:9}{size / 2**20:7g}", *(f"{us:9.2f}" for us in figures))


if __name__ == "__main__":
    columns = (
        "graph",
        "measure",
        "slow call",
        "no args",
        "floor",
        "do_bench",
        "slow call",
        "cudagraph",
    )
    print(f"{'In us':9}{'MiB':>7}", *(f"{column:>9}" for column in columns))
    weights = torch.randn(4096, device="cuda", dtype=torch.bfloat16)
    for rows in (32, 256, 1024, 2048, 16384, 196608):
        inputs = torch.randn(rows, 4096, device="cuda", dtype=torch.bfloat16)
        print_row("RMSNorm", rms_norm, (inputs, weights))
        print_row("copy", copy, (inputs,))
