"""One module a format. Each has ``read(raw, settings) -> Table``, and is imported only when a file needs it."""

from dataclasses import replace
from importlib import import_module
from pathlib import PurePath

from l1core._numeric.work import report
from l1core.data.dataset import DataError
from l1core.data.table import Settings, Table

_GZIP = b"\x1f\x8b"
_EDGE_LISTS = (".edges", ".edgelist", ".el", ".ncol", ".cites")
# The formats of text are told apart by their first lines, and any unknown suffix is taken for text.
READERS = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".data", ".dat", ".tab", *_EDGE_LISTS), "text"),
    **dict.fromkeys((".arff", ".libsvm", ".svm", ".svmlight", ".vec", ".emb", ".mtx"), "text"),
    **dict.fromkeys((".gml", ".graphml", ".gexf", ".net"), "text"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json_records"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), "workbook"),
    **dict.fromkeys((".npy", ".npz"), "numpy_files"),
    **dict.fromkeys((".h5ad", ".h5"), "single_cell"),
    **dict.fromkeys((".zip", ".tar"), "folder"),
    **dict.fromkeys((".gz", ".tgz", ".bz2", ".xz"), "compressed"),
    ".parquet": "parquet",
    ".mat": "matlab",
}


def read_file(raw: bytes, name: str, settings: Settings) -> Table:
    """Read the bytes of a file by the suffix of its name."""
    content, inner = raw, PurePath(name)
    if raw.startswith(_GZIP) and inner.suffix.lower() not in (".gz", ".tgz"):
        inner = PurePath(f"{name}.gz")
    try:
        if READERS.get(inner.suffix.lower()) == "compressed":
            from l1core.data.formats.compressed import unpack

            content, inner = unpack(raw, inner)
        suffix = inner.suffix.lower()
        table = import_module(f"{__name__}.{READERS.get(suffix, 'text')}").read(content, settings)
    except (DataError, MemoryError, ImportError):
        raise
    except Exception as error:  # The parsers raise a dozen unrelated types on a damaged file.
        report()  # Raises again if the work was told to stop, which is no fault of the file.
        raise DataError(f"{name} is damaged, or is not what its suffix says ({error}).") from error
    if settings.transpose and not table.settings.transpose:
        raise DataError(f"The points of {name} are its rows, and it cannot be transposed.")
    if suffix in _EDGE_LISTS:
        table = replace(table, settings=replace(table.settings, as_graph=True))
    return replace(table, name=name)
