"""The built-in data: generated shapes and pictures, and the small real sets that ship with scikit-learn."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from l1core.data import shapes
from l1core.data.arrays import is_frame
from l1core.data.dataset import UNLABELLED, Dataset, random_rows, row_numbers
from l1core.data.limits import MAX_POINTS
from l1core.data.pictures import camera, scenes

MIN_SIZE = 5


@dataclass(frozen=True)
class Shape:
    """A generated set.

    ``noise`` is its usual standard deviation, ``size`` its usual number of points and ``max_size`` the most that
    it can have. ``classes`` names its classes in order.
    """

    title: str
    description: str
    generate: Callable[[int, float, np.random.Generator], shapes.Points]
    noise: float
    size: int = 400
    max_size: int = MAX_POINTS
    classes: tuple[str, ...] = tuple("ABCDE")
    image_shape: tuple[int, int] | None = None


@dataclass(frozen=True)
class RealSet:
    """A measured set; ``loader`` names its function in ``sklearn.datasets``."""

    title: str
    description: str
    loader: str
    image_shape: tuple[int, int] | None = None


SHAPES = {
    "moons": Shape("Two moons", "Interleaved half circles that no line separates.", shapes.moons, 0.07),
    "circles": Shape("Circles", "One circle inside another, with the same centre.", shapes.circles, 0.04),
    "spirals": Shape("Spirals", "Two long thin arms wound round each other.", shapes.spirals, 0.035),
    "blobs": Shape(
        "Unequal blobs", "Three clouds so unlike in density that no one ε fits.", shapes.blobs, 1.1
    ),
    "rings": Shape("Linked rings", "Two rings in 3-D, linked like a chain.", shapes.rings, 0.3),
    "clouds": Shape("Two clouds", "Separate clouds that one label each can fill.", shapes.clouds, 0.9),
    "bands": Shape("Parallel bands", "Two long bands that a few labels misjudge.", shapes.bands, 0.35, 110),
    "subspaces": Shape(
        "Union of subspaces",
        "Five crossing subspaces in 40 dimensions, where near points often differ in class.",
        shapes.subspaces,
        0.03,
    ),
    "objects": Shape(
        "Objects under changing light",
        "Rendered pictures of eight objects, where near pictures share a light and not an object.",
        scenes.objects,
        0.003,
        max_size=5_000,
        classes=tuple(scenes.LIT),
        image_shape=(camera.SIDE, camera.SIDE),
    ),
    "turntable": Shape(
        "Objects on a turntable",
        "Rendered pictures of five objects from all round, so that each object's pictures form a ring.",
        scenes.turntable,
        0.01,
        max_size=5_000,
        classes=tuple(scenes.TURNING),
        image_shape=(camera.SIDE, camera.SIDE),
    ),
}

TABLES = {
    "digits": RealSet("Handwritten digits", "1,797 digits of 8 × 8 pixels.", "load_digits", (8, 8)),
    "iris": RealSet("Iris", "150 flowers of three species, measured four ways.", "load_iris"),
    "wine": RealSet("Wine", "178 wines of three cultivars; 13 columns in unlike units.", "load_wine"),
    "cancer": RealSet("Breast cancer", "569 tumours, benign or malignant; 30 columns.", "load_breast_cancer"),
}


def load(
    key: str, *, size: int | None = None, noise: float | None = None, outliers: float = 0.0, seed: int = 0
) -> Dataset:
    """Return the built-in data named by a key of ``SHAPES`` or ``TABLES``.

    Parameters
    ----------
    size : the number of points of a shape, up to its ``max_size``, or of a random sample of a real set.
    noise : for a shape, a multiple of its usual noise (default 1); for a real set, the ``level`` of
        `add_noise` (default 0).
    outliers : the share of points replaced by unlabelled ones, uniform over the box round the data.

    >>> load("rings", size=50).X.shape
    (50, 3)
    """
    if size is not None and size < MIN_SIZE:
        raise ValueError(f"size is {size}; ask for at least {MIN_SIZE} points.")
    if noise is not None and not 0 <= noise < np.inf:
        raise ValueError(f"noise is {noise}; give 0 or a positive number.")
    if not 0 <= outliers < 1:
        raise ValueError(f"outliers is {outliers}; give a share of at least 0 and below 1.")
    if key in SHAPES:
        shape = SHAPES[key]
        data = _generate(shape, size or shape.size, 1.0 if noise is None else noise, seed)
    elif key in TABLES:
        data = _load_real(TABLES[key])
        rows = np.sort(random_rows(len(data.X), size or len(data.X), seed))
        data = replace(data, X=add_noise(data.X, noise or 0.0, seed)).take(rows, seed)
    else:
        raise ValueError(
            f"There is no built-in data called {key!r}; choose from {', '.join(SHAPES | TABLES)}."
        )
    return _with_outliers(data, outliers, seed)


def add_noise(X: Any, level: float, seed: int = 0) -> Any:
    """Return X plus Gaussian noise whose standard deviation is ``level`` times that of each column.

    In a DataFrame only the columns of numbers change. Missing values stay missing.
    """
    if not level:
        return X
    if sparse.issparse(X):
        raise ValueError(
            "Noise would fill in the zeros of sparse data, so it can be added only to dense data."
        )
    if not is_frame(X):
        return X + level * np.nanstd(X, axis=0) * np.random.default_rng(seed).normal(size=X.shape)
    numeric = [position for position, dtype in enumerate(X.dtypes) if dtype.kind in "iuf"]
    if not numeric:
        raise ValueError("Noise is added to numbers, and this table has only categories and text.")
    noisy = X.copy()
    noisy.isetitem(numeric, add_noise(X.iloc[:, numeric].to_numpy(float, na_value=np.nan), level, seed))
    return noisy


def _generate(shape: Shape, size: int, noise: float, seed: int) -> Dataset:
    if size > shape.max_size:
        raise ValueError(f"size is {size:,}; ask for at most {shape.max_size:,} points of this set.")
    X, y = shape.generate(size, noise * shape.noise, np.random.default_rng(seed))
    width = X.shape[1]
    stem = "pixel" if shape.image_shape else "x"
    features = tuple("xyz"[:width]) if width <= 3 else tuple(f"{stem}{j + 1}" for j in range(width))
    # A handful of points can leave a class out.
    present, y = np.unique(y, return_inverse=True)
    classes = tuple(shape.classes[label] for label in present)
    return Dataset(shape.title, X, y, classes, row_numbers(size), features, image_shape=shape.image_shape)


def _load_real(entry: RealSet) -> Dataset:
    from sklearn import datasets

    loaded = getattr(datasets, entry.loader)()
    return Dataset(
        entry.title,
        loaded.data,
        loaded.target,
        tuple(map(str, loaded.target_names)),
        row_numbers(len(loaded.data)),
        tuple(map(str, loaded.feature_names)),
        image_shape=entry.image_shape,
    )


def _with_outliers(data: Dataset, share: float, seed: int) -> Dataset:
    # A stream of its own, so that the outliers do not echo the noise.
    rng = np.random.default_rng([seed, 1])
    rows = rng.permutation(len(data.X))[: round(share * len(data.X))]
    X, y = data.X.copy(), data.y.copy()
    X[rows] = rng.uniform(X.min(axis=0), X.max(axis=0), size=(len(rows), X.shape[1]))
    y[rows] = UNLABELLED
    return replace(data, X=X, y=y)
