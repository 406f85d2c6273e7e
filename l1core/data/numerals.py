"""Which cells are numbers, which are missing, and which mark is the decimal one."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# Spellings of "no value", in lower case. "none" and "-" can name a class, so they count only among numbers.
MISSING = ("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "<null>", "\\n", "?")
_SHEET_ERRORS = ("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!")
_MISSING_NUMBER = pa.array(
    [*MISSING, *_SHEET_ERRORS, "none", "missing", "unknown", "-nan", "-", "--", "–", "—", "."],
    pa.large_string(),
)

_SPACERS = "'’ \u00a0\u202f"
_THOUSANDS = {".": f"[,{_SPACERS}]", ",": f"[.{_SPACERS}]"}
_NUMBER = {
    mark: rf"(?i)^[-+−]?((([0-9]+|[1-9][0-9]{{0,2}}({thousands}[0-9]{{3}})+)([{mark}][0-9]*)?|[{mark}][0-9]+)"
    r"(e[-+]?[0-9]+)?|inf|infinity)$"
    for mark, thousands in _THOUSANDS.items()
}
_EITHER_NUMBER = re.compile("|".join(pattern.removeprefix("(?i)") for pattern in _NUMBER.values()), re.I)
_MISSING_WORDS = frozenset(_MISSING_NUMBER.to_pylist())
_SAMPLE = 50_000
_CURRENCY = "[A-Z]{0,2}[$€£¥₹₩]"
_DIGITS = r"[\d.,\s]*\d"
_WITH_UNIT = re.compile(
    rf"[-+−(]?(?P<before>{_CURRENCY})-?{_DIGITS}\)?"
    rf"|[-+−]?{_DIGITS}\s*(?P<after>[%‰]|{_CURRENCY}|°[CF]?|(?<=\s)[^\W\d][\w/]{{0,5}})"
    rf"|\({_DIGITS}\)|{_DIGITS}-"
)


def is_number(cell: str | None) -> bool:
    """Whether a cell is a number under either decimal mark."""
    return bool(cell and _EITHER_NUMBER.match(cell))


def is_quantity(cell: str | None) -> bool:
    """Whether a cell is a number, with or without a unit."""
    return is_number(cell) or bool(cell and _WITH_UNIT.fullmatch(cell))


def is_word(cell: str | None) -> bool:
    """Whether a cell is neither a number nor missing."""
    return (cell or "").lower() not in _MISSING_WORDS and not is_number(cell)


def find_decimal(cells: pa.ChunkedArray) -> tuple[str, str | None]:
    """Return the decimal mark that reads more of the cells.

    The second value is None, or a cell such as "1,234" if nothing tells its comma from a thousands mark.
    """
    commas = _containing(cells, ",")
    if not len(commas):
        return ".", None
    sample = pa.chunked_array(commas.chunks + _containing(cells, ".").chunks)
    by_point, by_comma = _matches(sample, "."), _matches(sample, ",")
    if (by_point != by_comma).any():
        return ("," if by_comma.sum() > by_point.sum() else "."), None
    doubtful = commas.filter(by_comma[: len(commas)])
    return ".", doubtful[0].as_py() if len(doubtful) else None


def parse(cells: pa.ChunkedArray, decimal: str) -> tuple[np.ndarray, np.ndarray]:
    """Return each cell's value (NaN if it has none), and whether it is a word rather than missing."""
    if decimal == "." and (values := _plain_numbers(cells)) is not None:
        return values, np.zeros(len(cells), bool)
    numeric = _matches(cells, decimal)
    digits = cells.filter(numeric)
    if decimal == ",":
        digits = pc.replace_substring(pc.replace_substring(digits, ".", ""), ",", ".")
    values = np.full(len(cells), np.nan)
    try:
        values[numeric] = digits.cast(pa.float64())
    except pa.ArrowInvalid:  # Rare, and slow to rule out: thousands marks or a typeset minus.
        digits = pc.replace_substring_regex(digits, _THOUSANDS["."], "")
        values[numeric] = pc.replace_substring(digits, "−", "-").cast(pa.float64())
    words = ~numeric
    others = pc.utf8_lower(pc.fill_null(cells.filter(words), ""))
    words[~numeric] = ~pc.is_in(others, _MISSING_NUMBER).to_numpy()
    return values, words


def parse_with_unit(
    cells: pa.ChunkedArray, example: str, decimal: str | None
) -> tuple[np.ndarray, str] | None:
    """Return the values and the unit of cells such as "74%", "$5.20" or "12 kg", which share that of ``example``."""
    match = _WITH_UNIT.fullmatch(example)
    if not match:
        return None
    unit = match["before"] or match["after"] or ""
    bare = pc.utf8_trim_whitespace(pc.replace_substring(cells, unit, "")) if unit else cells
    bare = pc.replace_substring_regex(bare, r"^\((.+)\)$|^([^-]+)-$", r"-\1\2")  # Accountants' (5) and 5-.
    values, words = parse(bare, decimal or find_decimal(bare)[0])
    unmarked = pc.fill_null(pc.equal(bare, cells), False).to_numpy()
    # Among percentages, a plain 0.5 could be a half or half a percent.
    if words.any() or (unit == "%" and np.nan_to_num(values[unmarked]).any()):
        return None
    return values, unit


def _plain_numbers(cells: pa.ChunkedArray) -> np.ndarray | None:
    """The values of cells that are all blank or finite numbers as Arrow reads them, which spares the patterns."""
    try:
        numbers = cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    values = numbers.to_numpy()
    return values if np.isfinite(values).sum() + numbers.null_count == len(values) else None


def _matches(cells: pa.ChunkedArray, decimal: str) -> np.ndarray:
    return pc.fill_null(pc.match_substring_regex(cells, _NUMBER[decimal]), False).to_numpy()


def _containing(cells: pa.ChunkedArray, mark: str) -> pa.ChunkedArray:
    """An even sample of the cells with this mark, so that one long column cannot fill it."""
    found = cells.filter(pc.match_substring(cells, mark))
    return found.filter(np.arange(len(found)) % (len(found) // _SAMPLE + 1) == 0)
