"""How the package compiles its inner loops."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba

_HOT = {"fastmath": True, "_nrt": False, "no_cfunc_wrapper": True}


@cache
def _digest(module: str) -> str:
    """A digest of a module's source, and of every module of the package from which it imports functions."""
    namespace = vars(sys.modules[module])
    homes = {getattr(value, "__module__", "") for value in namespace.values() if callable(value)}
    callees = sorted(home for home in homes - {module} if home and home.startswith("l1core."))
    source = Path(inspect.getfile(sys.modules[module])).read_bytes()
    return hashlib.sha256(source + "".join(map(_digest, callees)).encode()).hexdigest()[:8]


def _compile(function: Callable[..., Any], **options: Any) -> Any:
    # numba refreshes a cached function only when its own file changes, and kernels here call across files.
    # It files the cache under the function's name, so a digest in the name covers the callees.
    function.__qualname__ += f"_{_digest(function.__module__)}"
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no folder to cache in is writable
        return numba.njit(**options)(function)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a serial function that releases the GIL; numba's own threads can abort a threaded server."""
    return _compile(function)


def hot(function: Callable[..., Any]) -> Any:
    """Compile like `kernel`, with vectorised sums and no reference counts.

    Such a function allocates nothing and never meets an infinity or a NaN.
    """
    return _compile(function, forceinline=False, **_HOT)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile like `hot`, into each caller: a call copies seven words an array, which can outweigh the work."""
    return _compile(function, forceinline=True, **_HOT)
