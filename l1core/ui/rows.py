"""What a chart shows of single rows: their pictures and their cells. The browser fetches them when it needs them."""

import secrets
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from starlette.responses import JSONResponse, Response

from l1core.data.cells import cells_of, headings
from l1core.data.dataset import Dataset
from l1core.figures.thumbnails import address_of, contact_sheet, tile_side
from l1core.ui.server import ROWS_URL

MOST_CELLS, LONGEST_CELL = 10, 240


@dataclass(frozen=True, eq=False)
class Rows:
    """Data on offer under a random name, which only one tab is told, for as long as that tab holds this.

    ``source`` is its scene's key.
    """

    data: Dataset
    source: Hashable
    name: str = field(default_factory=lambda: secrets.token_hex(16))

    def __post_init__(self) -> None:
        _on_offer[self.name] = self

    def fetched(self) -> dict[str, Any]:
        """Where rows.js finds them."""
        address = f"{ROWS_URL}/{self.name}"
        if not self.data.image_shape:
            return {"address": address}
        return {"address": address, "pictures": f"{address}/pictures", "side": tile_side(self.data)}

    def embedded(self) -> dict[str, Any]:
        """All of them, for a saved page."""
        found = self.fetched() | {"address": "", "cells": self.described(range(len(self.data)))}
        return found | {"pictures": address_of(contact_sheet(self.data))} if self.data.image_shape else found

    def described(self, rows: Sequence[int]) -> list[list[Any]]:
        """For each row, a heading and then its cells."""
        cells = cells_of(self.data, rows, MOST_CELLS, LONGEST_CELL)
        return [[heading, *pairs] for heading, pairs in zip(headings(self.data, rows), cells, strict=True)]


_on_offer: WeakValueDictionary[str, Rows] = WeakValueDictionary()


def answer(name: str, part: str) -> Response:
    """The sheet of pictures, or the description of the row with this number; null for what is not on offer."""
    rows, private = _on_offer.get(name), {"Cache-Control": "no-store"}
    if rows and part == "pictures" and rows.data.image_shape:
        return Response(contact_sheet(rows.data), headers=private, media_type="image/jpeg")
    found = (
        rows.described([int(part)])[0] if rows and part.isdecimal() and int(part) < len(rows.data) else None
    )
    return JSONResponse(found, headers=private)
