"""ARFF, as Weka, OpenML and KEEL write it. SciPy's reader takes neither text attributes nor sparse rows."""

import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from l1core.data.assembly import from_columns, from_matrix, text_column
from l1core.data.dataset import DataError
from l1core.data.formats.text import Text
from l1core.data.headings import names_a_role
from l1core.data.limits import check_shape
from l1core.data.sheet.rows import collect
from l1core.data.table import Settings, Table, distinct_names
from l1core.data.wording import counted

Lines = Iterator[tuple[int, str]]
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.I)
_VALUE = re.compile(rf"\s*({_QUOTED}|[^,]*?)\s*(?:,|%.*$)")
_SPARSE_VALUE = re.compile(rf"(\d+)\s+({_QUOTED}|[^,}}\s]+)")
_ROW_WEIGHT = re.compile(r",\s*\{[\d.]+\}$")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


@dataclass(frozen=True)
class _Attribute:
    name: str
    type: str
    levels: tuple[str, ...]

    @property
    def is_numeric(self) -> bool:
        return self.type.startswith(("numeric", "real", "integer"))


def read(text: Text, settings: Settings) -> Table:
    """Read dense or sparse rows. An attribute with a list of values is a category, even one of numbers."""
    check_shape(text.raw.count(b"\n"), 0)
    stripped = enumerate(map(str.strip, text.open()), 1)
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    attributes, outputs = _header(lines)
    rows = [(number, _ROW_WEIGHT.sub("", line) if line.endswith("}") else line) for number, line in lines]
    if not rows:
        raise DataError("The file has attributes but no rows of data.")
    table = _sparse(rows, attributes) if rows[0][1].startswith("{") else _dense(rows, attributes)
    nominal = frozenset(each.name for each in attributes if each.levels and each.name in table.position)
    label = outputs if outputs in table.position else None
    return replace(table, nominal=nominal, label=label, settings=Settings(as_graph=False))


def _header(lines: Lines) -> tuple[list[_Attribute], str | None]:
    """The attributes, and the one that KEEL marks as the output."""
    attributes: list[_Attribute] = []
    outputs = None
    for number, line in lines:
        keyword = line.split()[0].lower()
        if keyword == "@data":
            names = distinct_names([each.name for each in attributes])
            return [replace(each, name=name) for each, name in zip(attributes, names, strict=True)], outputs
        if keyword in ("@output", "@outputs"):
            outputs = line[len(keyword) :].strip()
        elif match := _ATTRIBUTE.match(line):
            kind = match[2]
            if kind.lower().startswith("relational"):
                raise DataError(
                    f"Line {number} has a relational attribute, which cannot be read; flatten it."
                )
            levels = _values(kind[1:].rpartition("}")[0]) if kind.startswith("{") else []
            attributes.append(_Attribute(_unquoted(match[1]), kind.lower(), tuple(levels)))
    raise DataError("The ARFF file has no @data line.")


def _dense(lines: list[tuple[int, str]], attributes: list[_Attribute]) -> Table:
    check_shape(len(lines), len(attributes))

    def records() -> Iterator[tuple[int, list[str]]]:
        for number, line in lines:
            values = _values(line)
            if len(values) == 1 < len(attributes):
                values = line.split()
            if len(values) < len(attributes) or any(values[len(attributes) :]):
                raise DataError(
                    f"Line {number} has {counted(len(values), 'value')} for {counted(len(attributes), 'attribute')}."
                )
            yield number, values

    rows = collect(records())
    columns = {each.name: rows.column(j) for j, each in enumerate(attributes)}
    return from_columns(columns, rows.lines, Settings(decimal="."))


def _sparse(lines: list[tuple[int, str]], attributes: list[_Attribute]) -> Table:
    """Numbers and 0/1 attributes make the matrix. A value that is left out is 0, or the first of its list."""
    last = attributes[-1]
    beside = {
        j: [each.levels[0] if each.levels else "0" if each.is_numeric else ""] * len(lines)
        for j, each in enumerate(attributes)
        if not (
            each.is_numeric
            or (each.levels == ("0", "1") and each is not last and not names_a_role(each.name))
        )
    }
    check_shape(len(lines), len(beside))
    columns, values, ends = array("q"), array("d"), [0]
    for row, (number, line) in enumerate(lines):
        for index, value in _SPARSE_VALUE.findall(line):
            if int(index) >= len(attributes):
                raise DataError(f"Line {number} has the index {index}, beyond the last attribute.")
            if int(index) in beside:
                beside[int(index)][row] = _unquoted(value)
            else:
                columns.append(int(index))
                values.append(np.nan if value == "?" else float(_unquoted(value)))
        ends.append(len(values))
    kept = [j for j in range(len(attributes)) if j not in beside]
    X = csr_array((np.array(values), np.array(columns), ends), shape=(len(lines), len(attributes)))[:, kept]
    described = {attributes[j].name: text_column(cells) for j, cells in beside.items()}
    table = from_matrix(X, [attributes[j].name for j in kept], described, Settings(decimal="."))
    return replace(table, lines=np.array([number for number, _ in lines]))


def _values(line: str) -> list[str]:
    if "'" in line or '"' in line or "%" in line:
        return [_unquoted(value) for value in _VALUE.findall(f"{line},")]
    return [value.strip() for value in line.split(",")]


def _unquoted(value: str) -> str:
    if len(value) < 2 or value[0] not in "'\"" or value[-1] != value[0]:
        return value
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), value[1:-1])
