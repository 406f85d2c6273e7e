"""Files of text: decoding them, and telling their formats apart by the first lines."""

import io
import re
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TextIO

import chardet

from l1core.data.dataset import DataError
from l1core.data.table import Settings, Table

# Other code pages cannot be told from these by a few labels among numbers, so they have to be named.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_HEAD = 100_000
_COMMENTS = r"\s*(?:[#%].*\s*)*+"
_NUMBER = r"[-+]?[\d.]+(?:e[-+]?\d+)?"
_OPENINGS = {
    "matrix_market": r"%+MatrixMarket",
    "arff": rf"{_COMMENTS}@relation\b",
    "libsvm": rf"{_COMMENTS}(?:{_NUMBER}[ \t]*\n)*+(?:{_NUMBER},?)++(?:[ \t]+qid:\d+)?"
    rf"(?:[ \t]+\d+:{_NUMBER})++[ \t]*(?:#|\n|\S*\Z)",
    # word2vec counts its words and their coordinates in a first line; GloVe only has many coordinates.
    "word_vectors": rf"\d+ \d+ *\n\S+(?: {_NUMBER}){{2,}}+ *\n|(?!{_NUMBER} |[#%] )[^\s]+(?: {_NUMBER}){{20,}}+ *\n",
    "graph_files": rf"\s*(?:<[?!][^>]*>\s*)*<(?:graphml|gexf)\b|{_COMMENTS}(?:(?:creator|version) .*\s*)*graph\s*\["
    rf"|{_COMMENTS}(?:\*network.*\s*)?\*vertices\b|{_COMMENTS}\S+ \S+ \{{(?:'.*)?\}}\n",
}


@dataclass(frozen=True)
class Text:
    """Bytes and their encoding."""

    raw: bytes
    encoding: str

    def open(self) -> TextIO:
        """Return the text from its start, with every kind of line end as a newline."""
        try:
            return io.TextIOWrapper(io.BytesIO(self.raw), self.encoding)
        except LookupError:
            raise DataError(f"There is no encoding called {self.encoding!r}; try utf-8 or cp1252.") from None


def decoded(raw: bytes, encoding: str | None) -> Text:
    """Return the bytes with the encoding that is given, or else found."""
    encoding = (
        encoding or chardet.detect(raw, max_bytes=len(raw) or 1, include_encodings=_ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise DataError("The file is not text; give it the suffix of its format, such as .xlsx or .npz.")
    return Text(raw.removesuffix(b"\x1a"), encoding)  # DOS ended its files with this byte.


def read(raw: bytes, settings: Settings) -> Table:
    """Read text with the ``read(text, settings)`` of its format. Any other text is a delimited table."""
    text = decoded(raw, settings.encoding)
    try:
        head = text.open().read(_HEAD)
        named = (name for name, opening in _OPENINGS.items() if re.match(opening, head, re.I))
        module = "delimited" if settings.separator else next(named, "delimited")
        table = import_module(f"l1core.data.formats.{module}").read(text, settings)
    except UnicodeError:
        raise DataError(
            f"The file is not valid {text.encoding} text; set the encoding, or save it as UTF-8."
        ) from None
    return replace(table, settings=replace(table.settings, encoding=text.encoding))
