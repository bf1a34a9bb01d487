"""PyTorch's grid_sample on the rotation of texture/volume: 384³ samples of a volume of 512³."""

import math
import statistics

import torch  # type: ignore[import-not-found]

WIDTH, SAMPLES, DEGREES = 512, 384, 20


def rotated_grid() -> torch.Tensor:
    """The largest cube that fits, turned about the volume's diagonal."""
    cosine, sine = math.cos(math.radians(DEGREES)), math.sin(math.radians(DEGREES))
    own = (1 + 2 * cosine) / 3
    ahead, behind = ((1 - cosine) / 3 + sign * sine / math.sqrt(3) for sign in (1, -1))
    rows = [[own, behind, ahead, 0], [ahead, own, behind, 0], [behind, ahead, own, 0]]
    matrix = torch.tensor([rows], device="cuda") * 0.999 / (own + abs(ahead) + abs(behind))
    return torch.nn.functional.affine_grid(matrix, [1, 1] + [SAMPLES] * 3, align_corners=True)


def time_ms(volume: torch.Tensor, grid: torch.Tensor) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    torch.nn.functional.grid_sample(volume, grid, align_corners=True)
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end))


def main() -> None:
    volume, grid = torch.rand(1, 1, WIDTH, WIDTH, WIDTH, device="cuda"), rotated_grid()
    median_ms = statistics.median(time_ms(volume, grid) for _ in range(21))
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    print(f"grid_sample: {SAMPLES**3 / median_ms / 1e6:.1f} G samples/s")


if __name__ == "__main__":
    main()
