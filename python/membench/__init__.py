"""Times GPU work that PyTorch, Triton or CuPy launches, and compares kernels for speed and result.

t = membench.measure(rms_norm, args=(x, w), bytes=2 * x.nbytes)
c = membench.compare({"torch": rms_norm, "mine": my_norm}, args=(x, w))
"""

from membench._meter import Error, NoGpuError
from membench._rows import save
from membench.comparison import Comparison, Entry, compare
from membench.timing import Timing, measure

__all__ = ["Comparison", "Entry", "Error", "NoGpuError", "Timing", "compare", "measure", "save"]
