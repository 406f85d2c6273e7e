"""The text of word2vec, fastText, GloVe and node2vec: a word, then its coordinates."""

from dataclasses import replace

import numpy as np

from l1core.data.assembly import from_matrix, text_column
from l1core.data.dataset import DataError
from l1core.data.formats import delimited
from l1core.data.formats.text import Text
from l1core.data.limits import check_shape
from l1core.data.table import Settings, Table


def read(text: Text, settings: Settings) -> Table:
    """Read the vectors. A word may be any sign, so nothing is a quotation mark or a comment."""
    check_shape(text.raw.count(b"\n"), 0)
    lines = [(number, line.rstrip(" \n")) for number, line in enumerate(text.open(), 1) if line.strip()]
    first, size = lines[0][1].split(" "), lines[min(1, len(lines) - 1)][1].count(" ")
    if len(first) == 2:
        if int(first[1]) != size:  # Two other counts, as of nodes and edges.
            return delimited.read(text, replace(settings, skip=settings.skip or 1))
        del lines[0]
    elif len({line.partition(" ")[0] for _, line in lines}) <= len(lines) // 2:  # Classes, and not words.
        return delimited.read(text, settings)
    check_shape(len(lines), size)
    words, X = [], np.empty((len(lines), size))
    for row, (number, line) in enumerate(lines):
        word, *coordinates = line.rsplit(" ", size)
        try:
            X[row] = np.array(coordinates, dtype=float).reshape(size)
        except ValueError:
            raise DataError(
                f"Line {number} is not a word followed by {size} numbers; mend that line."
            ) from None
        words.append(word)
    table = from_matrix(
        X, "X", {"word": text_column(words)}, Settings(decimal="."), ["Read as word vectors."]
    )
    lines_read = np.array([number for number, _ in lines])
    return replace(table, id="word", lines=lines_read, settings=Settings(as_graph=False))
