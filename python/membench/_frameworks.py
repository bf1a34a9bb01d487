"""The little that measuring needs of PyTorch and CuPy. Neither is imported here."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from itertools import islice
from types import BuiltinMethodType, FunctionType, MethodType, SimpleNamespace
from typing import Any, Protocol

Array = Any

# Copies keep their place in a block of this size, and so their alignment.
ALIGNMENT_BYTES = 512


class Framework(Protocol):
    can_capture: bool

    def owns(self, value: object) -> bool:
        """Whether it is an array on a GPU, with at least one element."""

    def device(self, array: Array | None) -> int:
        """That of the array, or else the current one."""

    def on_device(self, index: int) -> AbstractContextManager[object]: ...
    def stream(self) -> int: ...
    def on_stream(self, handle: int) -> AbstractContextManager[object]: ...
    def wait(self, *, for_device: bool) -> None: ...
    def address(self, array: Array) -> int: ...

    def released_bytes(self) -> int:
        """Grows when its allocator gives memory back to the driver."""

    def writing(self) -> AbstractContextManager[object]:
        """In which any array that a callable has returned may be written."""

    def span(self, array: Array) -> Array:
        """A flat view of all memory from its first element to its last."""

    def view(self, span: Array, like: Array) -> Array: ...
    def empty(self, count: int, like: Array) -> Array: ...
    def dense_copy(self, array: Array) -> Array: ...
    def as_bytes(self, span: Array) -> Array: ...


def _span_count(shape: tuple[int, ...], strides: tuple[int, ...]) -> int:
    return 1 + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))


class Torch:
    def __init__(self, torch: Any) -> None:  # noqa: ANN401
        self.torch = torch
        # Memory that this allocator gives during a capture belongs to the graph.
        self.can_capture = torch.cuda.get_allocator_backend() != "cudaMallocAsync"

    def owns(self, value: Array) -> bool:
        is_tensor = isinstance(value, self.torch.Tensor)
        return is_tensor and value.is_cuda and value.layout == self.torch.strided and value.numel()

    def device(self, array: Array | None) -> int:
        return int(self.torch.cuda.current_device() if array is None else array.device.index)

    def on_device(self, index: int) -> Any:  # noqa: ANN401
        return self.torch.cuda.device(index)

    def stream(self) -> int:
        return int(self.torch.cuda.current_stream().cuda_stream)

    def on_stream(self, handle: int) -> Any:  # noqa: ANN401
        cuda = self.torch.cuda
        return cuda.stream(cuda.ExternalStream(handle) if handle else cuda.default_stream())

    def wait(self, *, for_device: bool) -> None:
        (self.torch.cuda if for_device else self.torch.cuda.current_stream()).synchronize()

    def address(self, array: Array) -> int:
        return int(array.data_ptr())

    def released_bytes(self) -> int:
        return int(self.torch.cuda.memory_stats_as_nested_dict()["reserved_bytes"]["all"]["freed"])

    def writing(self) -> Any:  # noqa: ANN401
        return self.torch.inference_mode()

    def span(self, array: Array) -> Array:
        return array.detach().as_strided((_span_count(array.shape, array.stride()),), (1,))

    def view(self, span: Array, like: Array) -> Array:
        view = span.as_strided(like.shape, like.stride())
        return view.detach().requires_grad_() if like.requires_grad else view

    def empty(self, count: int, like: Array) -> Array:
        return self.torch.empty(count, dtype=like.dtype, device=like.device)

    def dense_copy(self, array: Array) -> Array:
        return array.detach().clone(memory_format=self.torch.contiguous_format)

    def as_bytes(self, span: Array) -> Array:
        return span.view(self.torch.uint8)


class Cupy:
    can_capture = True

    def __init__(self, cupy: Any) -> None:  # noqa: ANN401
        self.cupy = cupy
        self._held_bytes = self._released_bytes = 0

    def owns(self, value: Array) -> bool:
        return isinstance(value, self.cupy.ndarray) and value.size > 0

    def device(self, array: Array | None) -> int:
        return int((self.cupy.cuda.Device() if array is None else array.device).id)

    def on_device(self, index: int) -> Any:  # noqa: ANN401
        return self.cupy.cuda.Device(index)

    def stream(self) -> int:
        return int(self.cupy.cuda.get_current_stream().ptr)

    def on_stream(self, handle: int) -> Any:  # noqa: ANN401
        cuda = self.cupy.cuda
        if hasattr(cuda.Stream, "from_external"):  # CuPy 14 deprecates the other way
            return cuda.Stream.from_external(SimpleNamespace(__cuda_stream__=lambda: (0, handle)))
        return cuda.ExternalStream(handle)

    def wait(self, *, for_device: bool) -> None:
        cuda = self.cupy.cuda
        (cuda.Device() if for_device else cuda.get_current_stream()).synchronize()

    def address(self, array: Array) -> int:
        return int(array.data.ptr)

    def released_bytes(self) -> int:
        before, self._held_bytes = (
            self._held_bytes,
            self.cupy.get_default_memory_pool().total_bytes(),
        )
        self._released_bytes += max(0, before - self._held_bytes)
        return self._released_bytes

    def writing(self) -> Any:  # noqa: ANN401
        return nullcontext()

    @staticmethod
    def _bytes_before(array: Array) -> int:
        return -sum((n - 1) * min(s, 0) for n, s in zip(array.shape, array.strides, strict=True))

    def span(self, array: Array) -> Array:
        strides = tuple(abs(stride) // array.itemsize for stride in array.strides)
        first = array.data - self._bytes_before(array)
        return self.cupy.ndarray(_span_count(array.shape, strides), array.dtype, first)

    def view(self, span: Array, like: Array) -> Array:
        first = span.data + self._bytes_before(like)
        return self.cupy.ndarray(like.shape, like.dtype, first, like.strides)

    def empty(self, count: int, like: Array) -> Array:
        return self.cupy.empty(count, like.dtype)

    def dense_copy(self, array: Array) -> Array:
        return array.copy(order="C")

    def as_bytes(self, span: Array) -> Array:
        return span.view(self.cupy.uint8)


def in_use() -> list[Framework]:
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    frameworks: list[Framework] = [Torch(torch)] if torch and torch.cuda.is_initialized() else []
    return frameworks + ([Cupy(cupy)] if cupy and cupy.cuda.is_available() else [])


def leaves(value: object) -> Iterator[object]:
    """What lists, tuples and dicts hold, at any depth."""
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def replace_leaves(value: Any, replace: Callable[[object], object]) -> Any:  # noqa: ANN401
    if isinstance(value, dict):
        return {key: replace_leaves(item, replace) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [replace_leaves(item, replace) for item in value]
        return value._make(items) if hasattr(value, "_make") else type(value)(items)
    return replace(value)


def _held_by(value: Any) -> Iterator[object]:  # noqa: ANN401
    if isinstance(value, list | tuple | dict):
        yield from islice(value.values() if isinstance(value, dict) else value, 1024)
    elif isinstance(value, FunctionType):
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # it is still empty
                yield cell.cell_contents
        yield from (value.__globals__.get(name) for name in value.__code__.co_names)
        yield from value.__defaults__ or ()
    elif isinstance(value, partial):
        yield from (value.func, *value.args, *value.keywords.values())
    elif isinstance(value, MethodType | BuiltinMethodType):
        yield from (value.__self__, getattr(value, "__func__", None))
    elif hasattr(type(value), "named_parameters"):  # a module of PyTorch
        yield from (*value.parameters(), *value.buffers())


def bytes_held_by(functions: list[object], frameworks: list[Framework]) -> int:
    """Of the arrays that callables have without being given them, as a layer has its weights."""
    found: dict[int, Any] = {}
    level = functions
    for _ in range(5):
        new = {id(x): x for x in level if id(x) not in found}
        found |= new
        level = [held for x in new.values() for held in _held_by(x)]
    return sum(x.nbytes for x in found.values() if any(f.owns(x) for f in frameworks))


class Arguments:
    """A callable's arguments, and the arrays among them."""

    def __init__(self, values: tuple[object, ...], frameworks: list[Framework]) -> None:
        self.values = values
        found = {id(x): (f, x) for x in leaves(values) for f in frameworks if f.owns(x)}
        self.arrays: list[tuple[Framework, Array]] = list(found.values())
        self.spans = [framework.span(array) for framework, array in self.arrays]
        # The elements of a broadcast array share their memory.
        pairs = zip(self.arrays, self.spans, strict=True)
        self.bytes = sum(int(min(array.nbytes, span.nbytes)) for (_, array), span in pairs)


class Copy:
    """The same arguments in other memory, with the same strides and alignment."""

    def __init__(self, original: Arguments, guard_bytes: int = 0) -> None:
        self.spans: list[Array] = []
        self.guards: list[tuple[Array, Array]] = []
        views = {}
        for (framework, array), span in zip(original.arrays, original.spans, strict=True):
            lead = (guard_bytes + framework.address(span) % ALIGNMENT_BYTES) // span.itemsize
            end = lead + len(span)
            memory = framework.empty(end + guard_bytes // span.itemsize, span)
            self.spans.append(memory[lead:end])
            self.guards.append((memory[:lead], memory[end:]))
            views[id(array)] = framework.view(self.spans[-1], array)
        self.assign(original.spans)
        self.values = replace_leaves(original.values, lambda x: views.get(id(x), x))

    def assign(self, spans: list[Array]) -> None:
        for own, span in zip(self.spans, spans, strict=True):
            own[...] = span
