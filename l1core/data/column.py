"""What one column of a table holds, judged by its cells."""

import re
from collections import Counter
from enum import StrEnum
from functools import cached_property

import numpy as np

from l1core.data.headings import names_a_date, names_a_name
from l1core.data.numerals import MISSING, is_number
from l1core.data.table import Table

FEW_LEVELS = 20
_MOST_CLASS_NUMBERS = 100
_PROSE_WORDS = 4
_LAST_YEAR = 9999
_SAMPLE = 200
_LETTERS_AND_DIGITS = re.compile(r"[^\W\d_].*\d|\d.*[^\W\d_]")
_DATE_OR_TIME = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?([-/.])(\d\d?|[A-Za-z]{3})\2(\d\d){1,2}|[A-Za-z]{3,9} \d\d?,? \d{4}"
    r"|\d\d?:\d\d(:\d\d)?)([ T].*)?"
)


class Kind(StrEnum):
    """The first three can be features; the others' values are the reasons why they cannot."""

    NUMBERS = "numbers"
    CATEGORIES = "categories"
    PROSE = "free text"
    NAMES = "names or codes"
    DATES = "dates or times"
    CONSTANT = "constant"
    EMPTY = "empty"


class Column:
    """One column of a table. Each fact about it is worked out when first asked for."""

    def __init__(self, table: Table, name: str) -> None:
        self.table, self.name = table, name
        self.values = table.numbers[:, table.position[name]]
        self.words = table.words[:, table.position[name]]

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def text(self) -> np.ndarray:
        """The cells as typed."""
        return self.table.text(self.name)

    @cached_property
    def known(self) -> np.ndarray:
        """The cells that are numbers."""
        return self.values[~np.isnan(self.values)]

    @cached_property
    def levels(self) -> Counter:
        """How often each value occurs: numbers in a column of numbers, and otherwise text."""
        if self.is_numeric:
            values, times = np.unique(self.known, return_counts=True)
            return Counter(dict(zip(values.tolist(), times.tolist(), strict=True)))
        counts = Counter(self.text)
        return Counter({cell: count for cell, count in counts.items() if cell.lower() not in MISSING})

    @cached_property
    def is_whole(self) -> bool:
        """Whether all the numbers are whole."""
        return bool((np.isfinite(self.known) & (self.known == np.round(self.known))).all())

    @property
    def is_distinct(self) -> bool:
        """Whether nearly every row has a value of its own."""
        return len(self.levels) > 0.9 * len(self)

    @property
    def repeats(self) -> bool:
        """Whether there are several values, each shared on average by two rows or more."""
        return 2 <= len(self.levels) <= len(self) // 2

    @cached_property
    def is_numeric(self) -> bool:
        """Whether the column is meant as numbers, so that any word in it is a gap or a typing error."""
        if self.name in self.table.nominal:
            return False
        if not self.words.any():
            return True
        words = self._word_counts
        if words.total() >= len(self.known):
            # Numbers with the other decimal mark must not pass for text.
            sample = self.text[self.words][:_SAMPLE]
            return 2 * sum(map(is_number, sample)) > len(sample)
        # Typing errors are rare and unlike each other. Not so 2, 3, 4 and "5 or more", or 3101 and "PC 175".
        is_scale = len(np.unique(self.known)) <= FEW_LEVELS and min(words.values()) > 1
        is_mixed = len(words) > 1 and 20 * words.total() > len(self.known)
        is_code = sum(bool(_LETTERS_AND_DIGITS.search(word)) for word in words) > 1
        return not (self.is_whole and (is_scale or is_mixed or is_code))

    @cached_property
    def gap_mark(self) -> str | None:
        """The one word, such as "n.d.", that stands again and again in place of a number."""
        if not self.words.any() or len(self._word_counts) > 1:
            return None
        [(word, count)] = self._word_counts.items()
        return word if count > 1 and not re.search(r"\d", word) else None

    @cached_property
    def kind(self) -> Kind:
        """What the column holds."""
        if self.is_numeric:
            if self.words.any():
                return Kind.NUMBERS
            if not len(self.known):
                return Kind.EMPTY
            if names_a_date(self.name) and self.known.min() > _LAST_YEAR:
                return Kind.DATES
            return Kind.CONSTANT if self.known.min() == self.known.max() else Kind.NUMBERS
        count, filled = len(self.levels), self.levels.total()
        if not count:
            return Kind.EMPTY
        if count == 1 and filled == len(self):
            return Kind.CONSTANT
        if all(map(_DATE_OR_TIME.fullmatch, self._sample)):
            return Kind.DATES
        if self.name in self.table.nominal and not self.is_distinct:
            return Kind.CATEGORIES
        is_long = self.mean_words >= _PROSE_WORDS and not names_a_name(self.name)
        if is_long and (count > FEW_LEVELS or 2 * count > filled):
            return Kind.PROSE
        if 2 * count <= filled or (count <= FEW_LEVELS and not self.is_distinct):
            return Kind.CATEGORIES
        return Kind.NAMES

    @property
    def mean_words(self) -> float:
        """The mean number of words in a value of a column of text."""
        return float(np.mean([len(cell.split()) for cell in self._sample]))

    @cached_property
    def holds_class_numbers(self) -> bool:
        """Whether the values are like 0, 1, 2: small, whole and repeated, and if they are many, without gaps."""
        if self.kind != Kind.NUMBERS or self.words.any() or not self.is_whole:
            return False
        if 2 <= len(self.levels) <= min(FEW_LEVELS, len(self.known) // 2) and 2 * len(self.known) < len(self):
            return True  # A few codes of any size, given for a few rows.
        low, high = self.known.min(), self.known.max()
        if low < -1 or high > _MOST_CLASS_NUMBERS or not self.repeats:
            return False
        count = len(self.levels)
        if count <= FEW_LEVELS:
            return high <= max(10, 2 * count)
        return low <= 1 and count == high - low + 1

    @property
    def holds_classes(self) -> bool:
        """Whether the cells alone would allow this to be the label."""
        return (self.kind == Kind.CATEGORIES and self.repeats) or self.holds_class_numbers

    @property
    def holds_measurements(self) -> bool:
        """Whether the numbers are too many, or too scattered, to be classes."""
        if self.kind != Kind.NUMBERS:
            return False
        count = len(self.levels)
        if not self.is_whole:
            return count > min(FEW_LEVELS, len(self) // 2)
        span = np.ptp(self.known) + 1
        if count >= 0.9 * span:  # Classes are numbered without gaps.
            return False
        is_scattered = count > _MOST_CLASS_NUMBERS and 2 * count < span
        return bool(is_scattered or count > max(FEW_LEVELS, len(self) // 3))

    @cached_property
    def _word_counts(self) -> Counter:
        return Counter(self.text[self.words])

    @cached_property
    def _sample(self) -> list[str]:
        return list(self.levels)[:_SAMPLE]
