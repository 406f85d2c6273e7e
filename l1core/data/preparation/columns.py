"""What each column of a table holds, and reading it as numbers or as labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from l1core.data.arrays import as_dense, as_option, is_frame
from l1core.data.preparation.encoders import WORD
from l1core.data.wording import counted, listing

NUMERIC = ("scaled", "as is", "counts")
TREATMENTS = (*NUMERIC, "category", "text", "ignored")
ASKED = "as asked"
_BLANK = "ignored", "no values"
# Text is read as numbers if this share of it is numbers; the rest is taken for marks such as "?".
MOSTLY_NUMBERS = 0.9
# A cell of this many words is a sentence, even if it repeats.
SENTENCE = 5
# Up to this many different values can be categories, however seldom they repeat.
FEW_VALUES = 10


class Column(NamedTuple):
    """A column's name (its position, in an array), one of `TREATMENTS`, and the reason in a few words."""

    name: Any
    treatment: str
    why: str


@dataclass(frozen=True, eq=False)
class Plan:
    """The fields of `Column` for all the columns, as sequences. A treatment is "" until it is decided."""

    names: tuple[Any, ...] | range
    treatments: np.ndarray
    reasons: np.ndarray

    def positions(self, *treatments: str) -> np.ndarray:
        return np.flatnonzero(np.isin(self.treatments, treatments))

    def has(self, *treatments: str) -> bool:
        return len(self.positions(*treatments)) > 0

    def decide(self, positions: np.ndarray, treatment: str, why: str) -> None:
        """Give this treatment to those of the columns that have none yet."""
        undecided = positions[self.treatments[positions] == ""]
        self.treatments[undecided], self.reasons[undecided] = treatment, why


def plan_columns(table: Any, asked: Any) -> Plan:
    """Decide the treatments that the user has asked for, and those of the columns that do not hold numbers."""
    names = tuple(table.columns) if is_frame(table) else range(table.shape[1])
    plan = Plan(names, np.full(len(names), "", np.array(TREATMENTS).dtype), np.full(len(names), "", object))
    verdicts = _judge_non_numeric(table)
    verdicts |= {position: (treatment, ASKED) for position, treatment in _find_columns(names, asked).items()}
    for position, verdict in verdicts.items():
        plan.treatments[position], plan.reasons[position] = verdict
    return plan


def _find_columns(names: Sequence[Any], asked: Any) -> dict[int, str]:
    """Return the treatments asked for, by position. A column is given by its name, or else by its position."""
    found = {}
    for name, treatment in dict(asked or ()).items():
        if name in names:
            position = names.index(name)
        elif isinstance(name, Integral) and 0 <= int(name) < len(names):
            position = int(name)
        else:
            raise ValueError(
                f"There is no column {name!r}; the columns are {listing(list(map(str, names)))}."
            )
        found[position] = as_option(f"The treatment of column {name!r}", treatment, TREATMENTS)
    return found


def _judge_non_numeric(table: Any) -> dict[int, tuple[str, str]]:
    """Return the treatment and the reason, by position, for each column that does not hold numbers."""
    if sparse.issparse(table):
        return {}
    if not is_frame(table):
        blank = np.flatnonzero(np.isnan(table[0]))
        return {int(j): _BLANK for j in blank if np.isnan(table[:, j]).all()}
    unclear = (position for position, dtype in enumerate(table.dtypes) if dtype.kind not in "iufcmM")
    verdicts = {position: _judge(table.iloc[:, position]) for position in unclear}
    verdicts |= dict.fromkeys(np.flatnonzero(table.isna().all()).tolist(), _BLANK)
    return {position: verdict for position, verdict in verdicts.items() if verdict}


def _judge(column: Any) -> tuple[str, str] | None:
    labels = as_labels(column)
    labels = labels[labels != ""]
    if not len(labels):
        return _BLANK
    values, counts = np.unique(labels, return_counts=True)
    category = "category", counted(len(values), "different label")
    if column.dtype.kind == "b" or column.dtype == "category":
        return category
    if np.isfinite(_as_numbers(column)).sum() >= MOSTLY_NUMBERS * len(labels):
        return None
    words = np.median(np.repeat([len(WORD.findall(value)) for value in values], counts))
    seldom_repeats = len(values) > len(labels) / 2
    if words >= SENTENCE or (words > 1 and seldom_repeats):
        return "text", "phrases: their words are weighted by tf-idf"
    if seldom_repeats and len(values) > FEW_VALUES:
        return "ignored", "values that seldom repeat, like names or codes"
    return category


def as_labels(column: Any) -> np.ndarray:
    """Return a column as text, with "" where it is missing. 1 and 1.0 are the same label."""
    import pandas as pd  # Slow to import, and arrays seldom need it.

    try:
        codes, values = pd.factorize(column)
    except TypeError as error:
        raise ValueError(f"A cell must hold one number or one piece of text ({error}).") from error
    return np.array([*map(_label, values), ""], dtype=object)[codes]


def _label(value: Any) -> str:
    whole = isinstance(value, Real) and not isinstance(value, bool) and float(value).is_integer()
    return str(int(value)) if whole else str(value).strip()


def labels_at(table: Any, position: int) -> np.ndarray:
    """`as_labels` of one column of a DataFrame or a matrix."""
    return as_labels(table.iloc[:, position] if is_frame(table) else as_dense(table[:, [position]]).ravel())


def numbers_at(table: Any, positions: np.ndarray) -> Any:
    """Return some columns as a float matrix, with NaN for a cell that is not a number."""
    if not is_frame(table):
        return table if len(positions) == table.shape[1] else table[:, positions]
    table = table.iloc[:, positions]
    plain = np.array([dtype.kind in "iufb" for dtype in table.dtypes], bool)
    numbers = np.empty(table.shape)
    numbers[:, plain] = table.iloc[:, plain].to_numpy(float, na_value=np.nan)
    for place in np.flatnonzero(~plain):
        numbers[:, place] = _as_numbers(table.iloc[:, place])
    if len(infinite := table.columns[np.isinf(numbers).any(axis=0)]):
        raise ValueError(f"The column {infinite[0]!r} holds an infinite value; remove it.")
    return numbers


def _as_numbers(column: Any) -> np.ndarray:
    import pandas as pd

    if column.dtype.kind == "c":
        raise ValueError(f"The column {column.name!r} holds complex numbers; give real ones.")
    if column.dtype.kind == "M":
        column = column - pd.Timestamp(0, tz=column.dt.tz)
    if column.dtype.kind == "m":
        column = column / pd.Timedelta(days=1)
    return pd.to_numeric(column.astype(object), errors="coerce").to_numpy(float, na_value=np.nan)
