"""Times GPU work that PyTorch, Triton or CuPy launches, and compares kernels for speed and result.

t = membench.measure(rms_norm, args=(x, w), bytes=2 * x.nbytes)
c = membench.compare({"torch": rms_norm, "mine": my_norm}, args=(x, w))
membench.pattern("lane*32", "lane*33")
"""

from membench._meter import Error, NoGpuError
from membench._rows import save
from membench.comparison import Comparison, Entry, compare
from membench.patterns import Layout, Pattern, Tile, pattern, tile
from membench.timing import Timing, measure

__all__ = [
    "Comparison",
    "Entry",
    "Error",
    "Layout",
    "NoGpuError",
    "Pattern",
    "Tile",
    "Timing",
    "compare",
    "measure",
    "pattern",
    "save",
    "tile",
]
