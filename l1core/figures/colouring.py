"""Colours for points, with their legend, from any one value a point."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from l1core.data.wording import rounded
from l1core.figures import style
from l1core.figures.plot import Key
from l1core.figures.points import class_keys, class_marker

# Numbers with no more distinct values than this are coloured as categories.
FEW_VALUES = len(style.COLOURS)
MISSING = "blank"
_ISO_DATE, _EPOCH = r"\d{4}-\d\d-\d\d", pd.Timestamp(0)
_four_digits = partial(rounded, digits=4)


class Colouring(NamedTuple):
    """A marker for `Map.markers`, and its legend."""

    marker: dict[str, Any]
    keys: tuple[Key, ...]


def _heading(title: str) -> Key:
    return Key(f"{title}:", style.PAPER, "", 0)


def by_category(title: str, codes: np.ndarray, names: Sequence[str], none: str = MISSING) -> Colouring:
    """``codes`` index ``names``, and are -1 for ``none``."""
    return Colouring(
        class_marker(codes), (_heading(title), *class_keys(names, none if (codes < 0).any() else ""))
    )


def by_number(
    title: str, values: np.ndarray, span: tuple[float, float], name: Callable[[float], str] = _four_digits
) -> Colouring:
    """A scale from one end of ``span`` to the other. Values beyond it get its ends' colours, and NaN is grey."""
    low, high = span
    shares = ((values - low) / ((high - low) or 1)).astype(np.float32)
    keys = {name(low + at * (high - low)): colour for at, colour in style.RISING}
    legend = [Key(text, colour, "●", 0) for text, colour in keys.items()]
    if np.isnan(values).any():
        legend.append(Key(MISSING, style.GREY, "●", 0))
    marker = {"color": shares, "colorscale": style.RISING, "cmin": 0, "cmax": 1}
    return Colouring(marker, (_heading(title), *legend))


def by_column(title: str, values: Any) -> Colouring:
    """A scale for dates, or for numbers, which a few far ones do not squeeze; otherwise a colour a value, the commonest first."""
    cells = pd.Series(values)
    if cells.dtype.kind in "iuf":
        if cells.nunique() > FEW_VALUES:
            low, high = cells.quantile([0.01, 0.99]).tolist()
            span = (low, high) if low < high else (cells.min(), cells.max())
            return by_number(title, cells.to_numpy(float, na_value=np.nan), span)
        codes, numbers = pd.factorize(cells, sort=True)
        return by_category(title, codes, [f"{number:.10g}" for number in numbers])
    texts = cells.astype("string").replace("", None)
    names = texts.value_counts().index
    if len(names) > FEW_VALUES and names.str.match(_ISO_DATE).all():
        days = (pd.to_datetime(texts.str[:10], errors="coerce") - _EPOCH).dt.days.astype(float)
        span = days.min(), days.max()
        if span[0] < span[1]:
            return by_number(
                title, days.to_numpy(), span, lambda day: f"{_EPOCH + pd.Timedelta(days=day):%Y-%m-%d}"
            )
    return by_category(title, names.get_indexer(texts), [name[:32] for name in names])


def by_error(title: str, truth: np.ndarray, labels: np.ndarray) -> Colouring:
    """Wrong predictions as red crosses among the right ones; grey where the true class is not known."""
    wrong = np.where(truth < 0, np.nan, labels != truth).astype(np.float32)
    marker = {"color": wrong, "colorscale": ((0, style.BLUE), (1, style.ALERT)), "cmin": 0, "cmax": 1}
    keys = (
        Key("right", style.BLUE, "●", 0),
        Key("wrong", style.ALERT, "✖", 4),
        Key("not scored", style.GREY, "●", 0),
    )
    return Colouring(
        marker | {"symbol": np.where(wrong == 1, 4, 0).astype(np.uint8)}, (_heading(title), *keys)
    )
