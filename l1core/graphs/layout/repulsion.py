"""The push of all nodes on each, summed over a tree as Barnes and Hut do.

The nodes are sorted along a Hilbert curve and cut into leaves. Cell c of the tree is made of cells 2c and 2c + 1, and
cell 1 is the root. The nodes of a leaf are the lanes of one vector, and go through the tree together.
"""

import numpy as np

from l1core._numeric.jit import hot, inlined
from l1core._numeric.vectors import Vector, add_product, fill, load, lowest_bit, store
from l1core._numeric.work import split_rows

LEAF = 16
# A cell pushes as one body if its variance is below this share of 1 + its squared distance.
OPENING = np.float32(0.1)
# A stale order along the curve costs time, but no accuracy.
CURVE_BITS, SORT_EVERY = 12, 4
ONE, ZERO = np.float32(1), np.float32(0)


class Repulsion:
    """The pushes between ``n`` nodes that move a little from call to call."""

    def __init__(self, n: int) -> None:
        self.leaves, self.calls = -(-n // LEAF), 0
        self.order = np.arange(n)
        self.cells = np.zeros((2 << (self.leaves - 1).bit_length(), 4), np.float32)
        self.placed = np.zeros((2, self.leaves * LEAF), np.float32)

    def __call__(self, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each node's sums of q² v, q v and q over the vectors v from the others, with q = 1 / (1 + |v|²)."""
        if self.calls % SORT_EVERY == 0:
            self.order = _hilbert_order(xy)
        self.calls += 1
        _summarise(xy, self.order, self.placed, self.cells)
        sums = np.empty((5, len(self.order)), np.float32)

        def push(first: int, end: int) -> None:
            _push(self.placed, self.order, self.cells, first, end, np.empty((5, LEAF), np.float32), sums)

        split_rows(push, (self.leaves, 40 * LEAF))
        return sums[:2], sums[2:4], sums[4]


def _hilbert_order(xy: np.ndarray) -> np.ndarray:
    x, y = ((xy - xy.min()) * ((2**CURVE_BITS - 1) / np.ptp(xy))).astype(np.int32)
    places = np.zeros(len(x), np.int32)
    _hilbert_places(x, y, places)
    # With each node's number in the low bits, the quickest sort is a stable one.
    return np.sort(places.astype(np.int64) << 32 | np.arange(len(x))) & 0xFFFFFFFF


@hot
def _hilbert_places(x: np.ndarray, y: np.ndarray, places: np.ndarray) -> None:
    """Write how far along the curve each point of the grid is. This uses up ``x`` and ``y``."""
    for bit in range(CURVE_BITS - 1, -1, -1):
        for i in range(len(x)):
            right, upper = x[i] >> bit & 1, y[i] >> bit & 1
            places[i] = 4 * places[i] + (3 * right ^ upper)
            # In a lower quadrant the curve runs mirrored in one diagonal or the other.
            x[i], y[i] = (x[i], y[i]) if upper else (y[i] ^ -right, x[i] ^ -right)


@hot
def _summarise(xy: np.ndarray, order: np.ndarray, placed: np.ndarray, cells: np.ndarray) -> None:
    """Copy the positions in order, and give each cell its mean x and y, its count and its variance."""
    n, first_leaf = len(order), len(cells) // 2
    for start in range(0, n, LEAF):
        count = min(LEAF, n - start)
        x = y = square = 0.0
        for at in range(start, start + count):
            placed[0, at], placed[1, at] = xy[0, order[at]], xy[1, order[at]]
            x += placed[0, at]
            y += placed[1, at]
            square += placed[0, at] * placed[0, at] + placed[1, at] * placed[1, at]
        c, x, y = first_leaf + start // LEAF, x / count, y / count
        cells[c, 0], cells[c, 1], cells[c, 2], cells[c, 3] = x, y, count, square / count - x * x - y * y
    for c in range(first_leaf - 1, 0, -1):
        a, b = 2 * c, 2 * c + 1
        cells[c, 2] = cells[a, 2] + cells[b, 2]
        share = cells[b, 2] / max(cells[c, 2], ONE)
        dx, dy = cells[b, 0] - cells[a, 0], cells[b, 1] - cells[a, 1]
        cells[c, 0], cells[c, 1] = cells[a, 0] + share * dx, cells[a, 1] + share * dy
        cells[c, 3] = (1 - share) * (cells[a, 3] + share * (dx * dx + dy * dy)) + share * cells[b, 3]


@inlined
def _add_push(sums: tuple[Vector, ...], dx: Vector, dy: Vector, count: np.float32) -> tuple[Vector, ...]:
    """Add the push of a body of so many nodes to the five sums."""
    q = fill(ONE) / add_product(add_product(fill(ONE), dx, dx), dy, dy)
    far = q * fill(count)
    near = far * q
    return (
        add_product(sums[0], near, dx),
        add_product(sums[1], near, dy),
        add_product(sums[2], far, dx),
        add_product(sums[3], far, dy),
        sums[4] + far,
    )


@hot
def _push(
    placed: np.ndarray,
    order: np.ndarray,
    cells: np.ndarray,
    first: int,
    end: int,
    scratch: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the five sums for the nodes of some leaves."""
    n, first_leaf, zero = len(order), len(cells) // 2, fill(ZERO)
    for leaf in range(first, end):
        start, stop = leaf * LEAF, min(n, (leaf + 1) * LEAF)
        left = right = placed[0, start]
        low = high = placed[1, start]
        for at in range(start, stop):
            left, right = min(left, placed[0, at]), max(right, placed[0, at])
            low, high = min(low, placed[1, at]), max(high, placed[1, at])
        xs, ys, c = load(placed[0], start), load(placed[1], start), 1
        sums = zero, zero, zero, zero, fill(-ONE)  # each node also meets itself
        while True:
            u = np.uint64(c)
            x, y = cells[u, 0], cells[u, 1]
            dx, dy = x - min(max(x, left), right), y - min(max(y, low), high)
            if cells[u, 3] < OPENING * (ONE + dx * dx + dy * dy):
                sums = _add_push(sums, xs - fill(x), ys - fill(y), cells[u, 2])
            elif c < first_leaf:
                c *= 2
                continue
            else:
                for at in range((c - first_leaf) * LEAF, min(n, (c - first_leaf + 1) * LEAF)):
                    u = np.uint64(at)
                    sums = _add_push(sums, xs - fill(placed[0, u]), ys - fill(placed[1, u]), ONE)
            # On to the next cell: one to the right, and up for as long as that is a left child.
            c = (c + 1) >> lowest_bit(c + 1)
            if c == 1:
                break
        for part in range(5):
            store(scratch[part], 0, sums[part])
            for at in range(start, stop):
                out[part, np.uint64(order[at])] = scratch[part, at - start]
