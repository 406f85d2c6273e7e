"""Results as the bytes of a file: a table, an edge list, a SciPy matrix or GraphML."""

import csv
import errno
import io
import os
import re
import secrets
import shutil
import stat
import zipfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
import scipy.sparse

from l1core.data.dataset import Dataset

# What a spreadsheet would run: a cell that starts like a formula, unless it is a plain number or a lone sign.
_FORMULA = re.compile(r"(?![-+](\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?\Z|[-+]\Z)(\s*[-+=@]|[\t\r])", re.I)
_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def class_names(classes: Sequence[str], y: np.ndarray) -> np.ndarray:
    """Return the name of each class number in ``y``, and "" for -1."""
    return np.array([*classes, ""], dtype=object)[y]


def results_csv(data: Dataset, columns: Mapping[str, Any]) -> bytes:
    """Return one CSV row for each point, in order: its ID, its value in each of ``columns``, then its extras.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. NaN is written as a blank.
    """
    id_name = f"{data.id_name} (ID)" if data.id_name in columns else data.id_name
    extras = {
        f"{name} (input)" if name in (id_name, *columns) else name: cells
        for name, cells in data.extras.items()
    }
    every = (data.ids, *columns.values(), *extras.values())
    return _csv([id_name, *columns, *extras], [_cells(values) for values in every])


def rows_csv(rows: Sequence[Mapping[str, Any]]) -> bytes:
    """Return records as CSV, with a blank wherever one lacks a column."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    return _csv(names, [_cells([row.get(name, "") for row in rows]) for name in names])


def edges_csv(data: Dataset, matrix: Any, *, directed: bool = False) -> bytes:
    """Return the CSV rows ``source,target,weight``, with the points' IDs.

    An affinity gives each edge once. With ``directed``, as for the lasso's coefficients, every non-zero
    entry is an edge from its row to its column. An ID that repeats gets its row number.
    """
    copies = Counter(data.ids)
    names = [name if copies[name] == 1 else f"{name} (row {row})" for row, name in enumerate(data.ids, 1)]
    source, target, weight = _edges(matrix, directed)
    ids = np.array(_cells(names), dtype=object)
    return _csv(["source", "target", "weight"], [ids[source], ids[target], weight.tolist()])


def graph_npz(data: Dataset, matrix: Any) -> bytes:
    """Return a file for ``scipy.sparse.load_npz``; ``numpy.load(file)["ids"]`` names its rows."""
    csr = scipy.sparse.csr_array(matrix)
    file = io.BytesIO()
    scipy.sparse.save_npz(file, csr)
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive, archive.open("ids.npy", "w") as member:
        np.save(member, data.ids.astype(str))
    return file.getvalue()


def graphml(
    data: Dataset, matrix: Any, *, directed: bool = False, positions: np.ndarray | None = None
) -> bytes:
    """Return GraphML with nodes n0, n1, ..., each with its ID as ``name`` and any label as ``class``.

    (N, 2) ``positions`` become the nodes' ``x`` and ``y``.
    """
    axes = {} if positions is None else dict(zip("xy", positions.T.tolist(), strict=True))
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        '<key id="name" for="node" attr.name="name" attr.type="string"/>',
        '<key id="class" for="node" attr.name="class" attr.type="string"/>',
        *(f'<key id="{axis}" for="node" attr.name="{axis}" attr.type="double"/>' for axis in axes),
        '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>',
        f'<graph edgedefault="{"directed" if directed else "undirected"}">',
    ]
    for i, (name, label) in enumerate(zip(data.ids, class_names(data.classes, data.y), strict=True)):
        place = "".join(f'<data key="{axis}">{values[i]}</data>' for axis, values in axes.items())
        lines.append(f'<node id="n{i}">{_xml_data("name", name)}{_xml_data("class", label)}{place}</node>')
    lines += [
        f'<edge source="n{i}" target="n{j}"><data key="weight">{weight}</data></edge>'
        for i, j, weight in zip(*(part.tolist() for part in _edges(matrix, directed)), strict=True)
    ]
    return "\n".join([*lines, "</graph>", "</graphml>", ""]).encode()


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a read-only file, which replacing would get round."""
    if os.path.exists(path) and not (os.access(path, os.W_OK) and os.stat(path).st_mode & _WRITE_BITS):
        raise PermissionError(errno.EACCES, "The file is read-only", os.fspath(path))


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """Write a file whole or not at all: a failure leaves whatever was there before."""
    if Path(path).exists() and not Path(path).is_file():  # A pipe or a device must not be replaced.
        Path(path).write_bytes(content)
        return
    check_writable(path)
    target = Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def _edges(matrix: Any, directed: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows, columns and weights, sorted by row and then column."""
    kept = scipy.sparse.csr_array(matrix if directed else scipy.sparse.triu(matrix), copy=True)
    kept.sum_duplicates()
    kept.eliminate_zeros()
    entries = kept.tocoo()
    return entries.row, entries.col, entries.data


def _cells(values: Any) -> list[Any]:
    return [
        f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else "" if value != value else value
        for value in np.asarray(values, dtype=object).tolist()
    ]


def _csv(headings: Sequence[str], columns: Sequence[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_cells(headings))
    writer.writerows(zip(*columns, strict=True))
    return text.getvalue().encode()


def _xml_data(key: str, text: str) -> str:
    return f'<data key="{key}">{escape(_NOT_XML.sub(" ", text))}</data>' if text else ""
