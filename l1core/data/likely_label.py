"""The label of a table in which no heading plainly says "label" or "class"."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from l1core.data import headings
from l1core.data.column import FEW_LEVELS, Column, Kind
from l1core.data.dataset import UnclearRole

_MOST_COMPARED = 200


def likely_label(features: Sequence[Column], beside: Sequence[Column]) -> str | None:
    """Return the likeliest label among the would-be features, or among any columns ``beside`` them.

    In turn: a column named like an outcome, the only partly filled one, one named like a group, the last
    column, the first, and the only column of categories.
    """
    if beside:
        return _among_descriptions(beside)
    if len(features) < 2:
        return None
    if features[0].table.matrix:
        return _in_array(features)
    if marked := _marked([column for column in features if column.holds_classes]):
        return marked.name

    last, first = _verdict(features[::-1]), _verdict(features)
    categories = [column for column in features if column.kind == Kind.CATEGORIES and column.repeats]
    if last and first and headings.is_anonymous(features[0].name):
        # Custom puts the class last, but it is also what the other columns are there to tell.
        inner = features[1:-1]
        if _is_foretold(features[0], inner) and not _is_foretold(features[-1], inner):
            raise UnclearRole(features[0].name)
    if last:
        return features[-1].name
    if len(categories) == 1:
        return categories[0].name
    if first:
        return features[0].name
    if last is None:
        raise UnclearRole(features[-1].name)
    if first is None and (len(features[0].levels) == 2 or _is_alone(features[1:])):
        raise UnclearRole(features[0].name)
    return None


def _marked(candidates: Sequence[Column]) -> Column | None:
    """The column that its heading or its gaps single out, wherever it stands."""
    outcomes = [column for column in candidates if headings.names_an_outcome(column.name)]
    groups = [column for column in candidates if headings.names_a_group(column.name)]
    partly_filled = [column for column in candidates if _is_partly_filled(column)]
    if outcomes:
        return outcomes[-1]
    if len(partly_filled) == 1:
        return partly_filled[0]
    return groups[-1] if groups else None


def _is_partly_filled(column: Column) -> bool:
    """Whether a third of the rows or more are blank, or have -1 beside two other classes."""
    marked = column.levels[-1] if len(column.levels) > 2 else 0
    return 3 * (column.levels.total() - marked) <= 2 * len(column)


def _among_descriptions(columns: Sequence[Column]) -> str | None:
    """None of these is a feature, so nothing is lost by taking the best that could be classes."""
    candidates = [column for column in columns if column.holds_classes]
    if len(columns) == 1 and columns[0].kind == Kind.NUMBERS and columns[0].is_whole:
        is_classes = 2 <= len(columns[0].levels) < len(columns[0]) and not columns[0].holds_measurements
        candidates = [columns[0]] if is_classes else []
    candidates = [column for column in candidates if not headings.names_a_quantity(column.name)]
    if not candidates:
        return None
    best = max(
        candidates[::-1], key=lambda column: (headings.hints_at_classes(column.name), not column.is_numeric)
    )
    return (_marked(candidates) or best).name


def _in_array(columns: Sequence[Column]) -> str | None:
    """In a bare array, an end column of class numbers is the label if no other column is like it."""
    if columns[0].table.beside or columns[0].table.image_shape:
        return None
    for end, *others in (columns[::-1], columns):
        if end.holds_class_numbers and not any(column.is_whole for column in others[:_MOST_COMPARED]):
            return end.name
    return None


def _verdict(columns: Sequence[Column]) -> bool | None:
    """Whether the first of these columns, which is at an end of the table, is the label; None if unclear."""
    end, others = columns[0], columns[1 : _MOST_COMPARED + 1]
    if not end.holds_classes:
        return False
    if headings.hints_at_classes(end.name) and not headings.in_series(end.name, others[0].name):
        return True
    if 2 * sum(_alike(end, column) for column in others) > len(others):
        return False
    if not end.is_numeric:
        return True
    is_last = end.table.position[end.name] > end.table.position[others[0].name]
    if headings.is_anonymous(end.name):
        if len(end.levels) > FEW_LEVELS:
            return not any(column.is_numeric and column.is_whole for column in others)
        return is_last or bool(end.known.min() <= 1)
    if headings.in_series(end.name, others[0].name) or headings.names_a_quantity(end.name):
        return False
    is_sorted = bool((np.diff(end.known) >= 0).all())
    return True if (is_last and len(end.levels) == 2) or (is_sorted and _is_alone(others)) else None


def _is_alone(others: Sequence[Column]) -> bool:
    """Whether none of the other columns could be classes."""
    return not any(column.holds_classes for column in others[:_MOST_COMPARED])


def _is_foretold(end: Column, others: Sequence[Column]) -> bool:
    """Whether some column of categories tells this one nine times better than a blind guess does."""
    misses = len(end) - max(end.levels.values())
    for other in others[:_MOST_COMPARED]:
        if other.kind == Kind.CATEGORIES and len(other.levels) <= FEW_LEVELS:
            pairs = Counter(zip(other.text, end.text, strict=True))
            likeliest = {level: count for (level, _), count in reversed(pairs.most_common())}
            if 9 * (len(end) - sum(likeliest.values())) < misses:
                return True
    return False


def _alike(end: Column, other: Column) -> bool:
    """Whether two columns are on one scale, as the answers to a survey or the counts of two words are."""
    if not end.is_numeric or not other.is_numeric:
        return not other.is_numeric and other.levels.keys() == end.levels.keys()
    if other.kind != Kind.NUMBERS or not other.is_whole:
        return False
    if all(4 * column.levels[0] > 3 * len(column) for column in (end, other)):
        return True
    fewer, more = sorted((len(end.levels), len(other.levels)))
    return 2 * more < 3 * fewer and abs(end.known.min() - other.known.min()) <= 1
