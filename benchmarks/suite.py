"""The public data that the benchmarks run on, and how they time and print."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_digits

SPEED_SUITE = ("digits", "coil20", "yaleb32", "mnist5k", "usps", "pendigits")
LAMS = (0.3, 0.1, 0.03)


def points(folder: Path, name: str) -> np.ndarray:
    """scikit-learn's digits, or the array X of ``name``.npz."""
    return load_digits().data if name == "digits" else np.load(folder / f"{name}.npz")["X"].astype(float)


def large_set(folder: Path) -> np.ndarray:
    """mnist10k with six one-pixel shifts of each image: 70,000 x 784."""
    images = points(folder, "mnist10k").reshape(-1, 28, 28)
    shifts = ((0, 0), (0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1))
    large = np.empty((len(shifts), *images.shape))
    for copy, shift in zip(large, shifts, strict=True):
        copy[:] = np.roll(images, shift, axis=(1, 2))
    return large.reshape(-1, 784)


def best_time(run: Callable[[], Any], repeats: int = 15, enough: float = 2.0) -> tuple[float, Any]:
    """The least seconds of some runs, and the result; no run starts after ``enough`` seconds in all."""
    times: list[float] = []
    # Idle BLAS and OpenMP threads spin for a while, and would take a core from this contestant.
    time.sleep(0.2)
    while len(times) < repeats and sum(times) < enough:
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    return min(times), result


def row(*cells: Any) -> None:
    print("| " + " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells) + " |", flush=True)


def heading(*names: str) -> None:
    print()
    row(*names)
    print("|---" * len(names) + "|")


def geometric_mean(values: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(list(values)))))
