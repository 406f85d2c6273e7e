"""A column of labels as class numbers and class names."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from l1core.data.column import Column
from l1core.data.dataset import UNLABELLED, DataError
from l1core.data.numerals import MISSING
from l1core.data.wording import counted, listing

_USUAL_MARKS = ("-1", "unknown", "unlabelled", "unlabeled")
# A leading zero makes a code: 007 is not 7.
_PLAIN_NUMBER = re.compile(r"[-+−]?(0|[1-9]\d*)([.,]\d*)?(e[-+]?\d+)?", re.I)


def read_labels(
    column: Column, marks: Collection[str] | None
) -> tuple[np.ndarray, tuple[str, ...], list[str]]:
    """Return each row's class number, the class names (numbers by value, words by alphabet) and notes.

    ``marks`` are the labels that mean "not known", besides the spellings of a missing value. None stands for
    the usual ones, such as -1, provided that they leave two classes.
    """
    if column.holds_measurements:
        raise measurements_error(column.name)
    value = dict(zip(column.text, np.nan_to_num(column.values, nan=np.inf).tolist(), strict=True))
    key = {cell: _spelled_once(cell, number) for cell, number in value.items() if cell.lower() not in MISSING}
    unknown = _unknown(set(key.values()), marks)
    # Of the spellings of one class, the shortest names it.
    name = {key[cell]: cell for cell in sorted(key, key=lambda cell: (len(cell), cell), reverse=True)}
    kept = sorted(name.keys() - unknown, key=lambda each: (value[name[each]], each))
    classes = tuple(each if "e" in name[each].lower() else name[each] for each in kept)
    number = {each: k for k, each in enumerate(kept)}
    y = np.array([number.get(key.get(cell, ""), UNLABELLED) for cell in column.text])

    notes = [f"The labels are in {column.name!r}: {listing(classes) or 'none is given'}."]
    if (blank := y == UNLABELLED).any():
        spellings = ", ".join(cell or "blank" for cell in sorted(set(column.text[blank])))
        notes.append(f"Unlabelled: {counted(blank.sum(), 'row')} ({spellings}).")
    folded = Counter(each.casefold() for each in classes)
    if alike := [each for each in classes if folded[each.casefold()] > 1]:
        notes.append(f"These are separate classes, though they differ only in case: {listing(alike)}.")
    return y, classes, notes


def measurements_error(name: str) -> DataError:
    """The refusal of a continuous target."""
    return DataError(
        f"The column {name!r} holds measurements, not classes; group its values into classes, "
        "or choose another label."
    )


def _spelled_once(cell: str, value: float) -> str:
    """One spelling for 1, +1, 1.0 and 1.000e+00. Digits alone may be too many for a float, and stay."""
    if value.is_integer() and not cell.isdecimal() and _PLAIN_NUMBER.fullmatch(cell):
        return str(int(value))
    return cell


def _unknown(labels: set[str], marks: Collection[str] | None) -> set[str]:
    if marks is not None:
        named = {re.sub(r"(?<=\d)\.0*$", "", mark.strip()).casefold() for mark in marks}
        return {label for label in labels if label.casefold() in named}
    unknown = {label for label in labels if label.casefold() in _USUAL_MARKS}
    if "-2" in labels:  # -1 is then a step on a scale.
        unknown.discard("-1")
    if len(labels - unknown) < 2:
        unknown.discard("-1")
    return unknown if len(labels - unknown) >= 2 else set()
