"""MATLAB files up to version 7."""

import io
from typing import Any

import scipy.io
from scipy.io.matlab import matfile_version, varmats_from_mat

from l1core.data.dataset import DataError
from l1core.data.formats.named_arrays import Shape, from_arrays
from l1core.data.table import Settings, Table


def read(raw: bytes, settings: Settings) -> Table:
    """Read the numeric, character and cell arrays."""
    if raw.startswith(b"MATLAB 7.3"):
        raise DataError("MAT files of version 7.3 cannot be read; save it again with save(..., '-v7').")
    whole = io.BytesIO(raw)
    pieces = [("", whole)] if matfile_version(whole)[0] == 0 else varmats_from_mat(whole)
    shapes: dict[str, Shape | None] = {}
    files, sparse = {}, []
    for _, file in pieces:
        try:
            listed = scipy.io.whosmat(file)
        except TypeError:  # SciPy cannot list a string, a table or another of MATLAB's classes.
            shapes["a string, table or other object"] = None
            continue
        for name, shape, kind in listed:
            if not name.startswith("__"):
                shapes[name], files[name] = None if kind in ("struct", "object", "function") else shape, file
            if kind == "sparse":
                sparse.append(name)

    def load(name: str) -> Any:
        return scipy.io.loadmat(files[name], variable_names=[name], squeeze_me=True, spmatrix=False)[name]

    return from_arrays(shapes, load, settings, sparse)
