"""What visitors upload, draw and label: kept in memory beyond a reload, and private to each of them.

A visitor is a browser, known by a random cookie. Nothing in a link opens another visitor's entries.
"""

import hashlib
import secrets
import threading
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cachetools import TTLCache

from l1core.data.dataset import Dataset
from l1core.data.table import Table
from l1core.ui import cache
from l1core.ui.cache import HOURS, size_of

STORE_BYTES, FILES_A_VISITOR = 4_000_000_000, 5
POLICY = (
    f"Your files, drawing and clicked labels stay in this server's memory for {HOURS} hours after their last "
    "use. Only this browser can open them, until it is closed; a link never carries them."
)
# Each is (x, y, class, count, spread), as `sketched` takes them.
Stroke = tuple[tuple[float, float, int, int, float], ...]


@dataclass(frozen=True, eq=False)
class File:
    """An uploaded file. ``answers`` are the options that the visitor has set, and no others.

    ``metadata`` is the name and the bytes of a second file, which ``digest`` then covers too. ``origin`` names
    the opening of a project that the file came from.
    """

    name: str
    raw: bytes
    digest: str
    answers: dict[str, Any] = field(default_factory=dict)
    metadata: tuple[str, bytes] | None = None
    table: Table | None = None
    read_with: dict[str, Any] | None = None
    origin: str = ""


@dataclass(frozen=True, eq=False)
class Own:
    """A visitor's own data, and what it was made from.

    Attributes
    ----------
    kind, handle : the values of the settings ``data`` and ``file`` that select it.
    data : None until a file has been read, or a drawing has two points.
    code : a Python expression that gives ``data`` again.
    answers : the file's answers that made ``data``; later ones may have failed.
    rows_key : the same for as long as the rows and their labels are; clicked labels are kept under it.
    """

    kind: str
    handle: str = field(default_factory=lambda: secrets.token_hex(4))
    data: Dataset | None = None
    code: str = ""
    answers: dict[str, Any] = field(default_factory=dict)
    rows_key: Hashable = None
    file: File | None = None
    strokes: tuple[Stroke, ...] = ()

    @property
    def key(self) -> str:
        """Digests of all that went into ``data``."""
        return (self.file.digest if self.file else "") + hashlib.sha256(self.code.encode()).hexdigest()


class Answer(NamedTuple):
    """What it takes to undo an answer: the class that had been clicked on each row, or None, and any class it added."""

    before: dict[int, str | None]
    added: str = ""


@dataclass(frozen=True)
class Progress:
    """What labelling knows of some data besides its labels. Rows are those of the whole data.

    Attributes
    ----------
    classes : the names that were added to a visitor's own data.
    confirmed : the rows whose doubted label was kept.
    history : the answers, the last one last.
    """

    classes: tuple[str, ...] = ()
    confirmed: frozenset[int] = frozenset()
    history: tuple[Answer, ...] = ()


_entries: TTLCache[tuple[str, str, Hashable], tuple[Any, int]] = TTLCache(
    STORE_BYTES, HOURS * 3600, getsizeof=lambda entry: entry[1]
)
_lock = threading.RLock()


def drop_expired() -> None:
    with _lock:
        _entries.expire()
    cache.expire()


@dataclass(frozen=True)
class Visitor:
    """One browser's entries. When the store is full, those that were used longest ago make room."""

    token: str

    def own(self, handle: str) -> Own | None:
        return self.get("data", handle)

    def owned(self, kind: str) -> list[Own]:
        """The uploads or the drawings, the last used first."""
        with _lock:
            mine = [_entries[key][0] for key in _entries if key[:2] == (self.token, "data")]
        return [own for own in reversed(mine) if own.kind == kind]

    def keep(self, own: Own) -> None:
        self.put("data", own.handle, own)
        for old in self.owned(own.kind)[FILES_A_VISITOR:]:
            self.forget(old)

    def forget(self, own: Own) -> None:
        with _lock:
            _entries.pop((self.token, "data", own.handle), None)
        cache.forget(own.file.digest if own.file else own.key)

    def labels(self, own: Own) -> dict[int, str]:
        """The clicked classes by row of the whole data; "" where a label was taken away."""
        return self.get("labels", own.rows_key) or {}

    def set_labels(self, own: Own, labels: dict[int, str]) -> None:
        self.put("labels", own.rows_key, labels)

    def forget_labels(self, key: Hashable) -> None:
        with _lock:
            for shelf in ("labels", "progress", "estimates", "selection"):
                _entries.pop((self.token, shelf, key), None)

    def get(self, shelf: str, name: Hashable) -> Any:
        with _lock:
            if (entry := _entries.get((self.token, shelf, name))) is None:
                return None
            _entries[self.token, shelf, name] = entry  # starts its time again
        return entry[0]

    def put(self, shelf: str, name: Hashable, value: Any) -> None:
        size = size_of(value)
        if size > STORE_BYTES:
            raise ValueError(
                f"This file takes over {STORE_BYTES / 1e9:g} GB in memory, more than the app keeps; "
                "use the command, or a smaller file."
            )
        with _lock:
            _entries[self.token, shelf, name] = value, size
