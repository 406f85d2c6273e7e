"""The HDF5 files of single-cell work: AnnData's .h5ad and Cell Ranger's .h5."""

import io
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse

from l1core.data.assembly import array_column, from_matrix, text_column
from l1core.data.dataset import DataError
from l1core.data.limits import check_shape
from l1core.data.table import Settings, Table
from l1core.data.wording import listing

_ID = "cell"


def read(raw: bytes, settings: Settings) -> Table:
    """Read one row a cell, with what is known about the cells beside the matrix."""
    try:
        import h5py
    except ImportError:
        raise DataError("This format needs h5py; install l1core with its extra, l1core[h5ad].") from None
    with h5py.File(io.BytesIO(raw)) as file:
        if "obs" in file:
            table = _anndata(file, settings.part)
        elif "matrix/barcodes" in file:
            matrix = file["matrix"]
            X = _sparse(matrix, "csc", matrix["shape"][()]).T
            table = from_matrix(
                X, _texts(matrix["features/name"]), {_ID: _column(matrix["barcodes"])}, Settings()
            )
        else:
            raise DataError("The HDF5 file is neither AnnData nor Cell Ranger's; save its matrix as NPZ.")
    return replace(table, id=_ID, settings=replace(table.settings, as_graph=False))


def _anndata(file: Any, part: str | None) -> Table:
    parts = ["X"] if "X" in file else []
    for group in ("layers", "obsm"):
        if hasattr(file.get(group), "keys"):
            parts += [
                f"{group}/{name}" for name, item in file[group].items() if "column-order" not in item.attrs
            ]
    if not parts or part not in (None, *parts):
        raise DataError(
            f"There is no matrix called {part or 'X'!r}; the file has {listing(parts) or 'none'}."
        )
    part = part or parts[0]
    cells, described, nominal = _frame(file, "obs")
    names = part.removeprefix("obsm/") if part.startswith("obsm/") else _frame(file, "var")[0].to_pylist()
    described.pop(_ID, None)
    others = [name for name in parts if name != part]
    notes = [f"Read the matrix {part!r}, and not {listing(others)}."] if others else []
    table = from_matrix(
        _matrix(file[part]), names, {_ID: cells, **described}, Settings(decimal=".", part=part), notes
    )
    return replace(table, parts=tuple(parts), nominal=frozenset(nominal))


def _matrix(item: Any) -> Any:
    if not hasattr(item, "keys"):
        check_shape(*item.shape)
        return item[()]
    about = item.attrs
    layout = about["encoding-type"] if "encoding-type" in about else about["h5sparse_format"]
    return _sparse(item, layout, about["shape"] if "shape" in about else about["h5sparse_shape"])


def _sparse(group: Any, layout: str, shape: np.ndarray) -> Any:
    check_shape(int(max(shape)), int(min(shape)), max(group[name].size for name in ("data", "indices")))
    build = scipy.sparse.csr_array if layout.startswith("csr") else scipy.sparse.csc_array
    return build((group["data"][()], group["indices"][()], group["indptr"][()]), shape=tuple(shape))


def _frame(file: Any, key: str) -> tuple[pa.Array, dict[str, pa.Array], list[str]]:
    """The index, the columns and the names of the categorical ones."""
    frame = file[key]
    if hasattr(frame, "keys"):
        index, names = frame.attrs["_index"], list(frame.attrs["column-order"])
        levels = {
            name: frame.get(f"{name}/categories") or frame.get(f"__categories/{name}") for name in names
        }
    else:  # Before AnnData 0.7, one array of records.
        check_shape(frame.size, len(frame.dtype.names))
        index, *names = frame.dtype.names
        levels = {name: file.get(f"uns/{name}_categories") for name in names}
    columns = {name: _column(frame[name], levels[name]) for name in names}
    return _column(frame[index]), columns, [name for name in names if levels[name] is not None]


def _column(item: Any, levels: Any = None) -> pa.Array:
    if levels is not None:
        codes = (item["codes"] if hasattr(item, "keys") else item)[()]
        return _column(levels).take(pa.array(codes, mask=codes < 0))
    if hasattr(item, "keys"):
        rows = np.arange(len(item["mask"]))
        return _column(item["values"]).take(pa.array(rows, mask=item["mask"][()]))
    check_shape(item.size, 1)
    return text_column(item[()]) if item.dtype.kind in "OS" else array_column(item[()])


def _texts(item: Any) -> list[str]:
    return _column(item).to_pylist()
