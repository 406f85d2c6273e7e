"""How the package compiles its inner loops."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from functools import cache, update_wrapper
from pathlib import Path
from typing import Any

import numba

from l1core._numeric.callees import callee_type

_HOT = {"fastmath": True, "_nrt": False}


@cache
def _digest(module: str) -> str:
    """A digest of a module's source, and of every module of the package from which it imports functions."""
    namespace = vars(sys.modules[module])
    homes = {getattr(value, "__module__", "") for value in namespace.values() if callable(value)}
    callees = sorted(home for home in homes - {module} if home and home.startswith("l1core."))
    source = Path(inspect.getfile(sys.modules[module])).read_bytes()
    return hashlib.sha256(source + "".join(map(_digest, callees)).encode()).hexdigest()[:8]


class _Compiled:
    """A function that Python calls through its cached ``entry``, and that compiled code links into itself."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        # numba refreshes a cached function only when its own file changes, and kernels here call across files.
        # It files the cache under the function's name, so a digest in the name covers the callees.
        function.__qualname__ += f"_{_digest(function.__module__)}"
        update_wrapper(self, function)
        options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        try:
            self.entry = numba.njit(cache=True, **options)(function)
        except RuntimeError:  # no folder to cache in is writable
            self.entry = numba.njit(**options)(function)
        self._numba_type_ = callee_type(self.entry)

    def __call__(self, *arguments: Any) -> Any:
        return self.entry(*arguments)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a serial function that releases the GIL; numba's own threads can abort a threaded server."""
    return _Compiled(function)


def hot(function: Callable[..., Any]) -> Any:
    """Compile like `kernel`, with vectorised sums and no reference counts.

    Such a function allocates nothing and never meets an infinity or a NaN.
    """
    return _Compiled(function, forceinline=False, **_HOT)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile like `hot`, into each caller: a call copies seven words an array, which can outweigh the work."""
    return _Compiled(function, forceinline=True, **_HOT)
