"""Picking the strongest few of many float32 scores without sorting, with a bound on all the rest."""

from typing import NamedTuple

import numpy as np

from l1core._numeric.jit import hot, inlined
from l1core._numeric.vectors import (
    Vector,
    absolute,
    bit_count,
    fill,
    greater_mask,
    load,
    lowest_bit,
    max_lane,
    maximum,
    store,
)

STRIPES, RUNS = 256, 64
# A list grows to twice its wanted length and up to 64 more before it is trimmed, and is read in whole vectors.
OVERSHOOT = 81


class Shortlist(NamedTuple):
    """The candidates kept so far. Every one that was offered and not kept has a magnitude of at most ``bar[0]``."""

    candidate: np.ndarray
    score: np.ndarray
    size: np.ndarray  # (kept, wanted)
    bar: np.ndarray
    tops: np.ndarray  # scratch
    hits: np.ndarray  # scratch: where runs of 64 scores start, and a bit for each score that passes


def allocate_lists(count: int, capacity: int) -> Shortlist:
    """Room for ``count`` lists: a `Shortlist` whose arrays, but for scratch, have one more axis, for `pick_list`."""
    return Shortlist(
        np.empty((count, 2 * capacity + OVERSHOOT), np.int32),
        np.empty((count, 2 * capacity + OVERSHOOT), np.float32),
        np.zeros((count, 2), np.int64),
        np.zeros((count, 1), np.float32),
        np.empty(STRIPES, np.float32),
        np.empty((RUNS + 1, 2), np.int64),
    )


@inlined
def pick_list(lists: Shortlist, i: int) -> Shortlist:
    return Shortlist(lists.candidate[i], lists.score[i], lists.size[i], lists.bar[i], lists.tops, lists.hits)


@inlined
def _magnitude(score: np.float32, positive: bool) -> np.float32:
    return score if positive else abs(score)


@inlined
def _magnitudes(scores: np.ndarray, at: int, positive: bool) -> Vector:
    return absolute(load(scores, at), positive)


@inlined
def _count_above(values: np.ndarray, positive: bool, bar: np.float32) -> int:
    count, bars = 0, fill(bar)
    for i in range(0, len(values), 16):
        count += bit_count(
            greater_mask(_magnitudes(values, i, positive), bars) & ((1 << min(16, len(values) - i)) - 1)
        )
    return count


@hot
def _raise_bar(values: np.ndarray, positive: bool, low: np.float32, wanted: int) -> np.float32:
    """Bisect for a bar that ``wanted`` values pass, or a few less. Ties can leave far fewer."""
    if _count_above(values, positive, low) <= wanted:
        return low
    high, tops, whole = low, fill(low), len(values) & -16
    for i in range(0, whole, 16):
        tops = maximum(tops, _magnitudes(values, i, positive))
    for i in range(whole, len(values)):
        high = max(high, _magnitude(values[i], positive))
    high = max(high, max_lane(tops))
    for _ in range(30):
        middle = np.float32(0.5) * (low + high)
        count = _count_above(values, positive, middle)
        if count > wanted:
            low = middle
        else:
            high = middle
            if 8 * count >= 7 * wanted:
                break
    return high


@hot
def trim(short: Shortlist, positive: bool) -> None:
    """Cut the list down to the wanted length."""
    kept = 0
    bar = _raise_bar(short.score[: short.size[0]], positive, short.bar[0], short.size[1])
    for i in range(short.size[0]):
        score = short.score[i]
        short.candidate[kept], short.score[kept] = short.candidate[i], score
        kept += _magnitude(score, positive) > bar
    short.size[0], short.bar[0] = kept, bar


@hot
def _first_bar(short: Shortlist, scores: np.ndarray, positive: bool) -> np.float32:
    """A bar that about the wanted number pass, from the maxima of the stripes (every 256th score)."""
    for j in range(0, STRIPES, 16):
        store(short.tops, j, fill(short.bar[0]))
    for i in range(0, len(scores) & -STRIPES, STRIPES):
        for j in range(0, STRIPES, 16):
            store(short.tops, j, maximum(load(short.tops, j), _magnitudes(scores, i + j, positive)))
    return _raise_bar(short.tops, True, short.bar[0], short.size[1])


@hot
def offer(short: Shortlist, scores: np.ndarray, first: int, positive: bool) -> None:
    """Consider the candidates ``first``, ``first + 1``... with these scores, which are read in whole runs of 64.

    Those that pass are marked and then listed, in two loops with no branch for the processor to guess.
    """
    hits, room, start = short.hits, 2 * short.size[1], 0
    if short.size[0] == 0 and len(scores) >= STRIPES:
        short.bar[0] = _first_bar(short, scores, positive)
    while start < len(scores):
        bars, kept, runs = fill(short.bar[0]), short.size[0], 0
        while start < len(scores) and kept <= room and runs < RUNS:
            bits = 0
            for part in range(0, 64, 16):
                bits |= greater_mask(_magnitudes(scores, start + part, positive), bars) << part
            if start + 64 > len(scores):
                bits &= (1 << (len(scores) - start)) - 1
            hits[np.uint32(runs), 0], hits[np.uint32(runs), 1] = start, bits
            start, kept, runs = start + 64, kept + bit_count(bits), runs + (bits != 0)
        run, bits = 0, hits[0, 1]
        for j in range(short.size[0], kept):
            i = hits[np.uint32(run), 0] + lowest_bit(bits)
            short.candidate[np.uint32(j)], short.score[np.uint32(j)] = first + i, scores[np.uint32(i)]
            bits &= bits - 1
            run, bits = run + (bits == 0), bits | hits[np.uint32(run + 1), 1] * (bits == 0)
        short.size[0] = kept
        if kept > room:
            trim(short, positive)


@inlined
def select(short: Shortlist, scores: np.ndarray, index: np.ndarray, positive: bool) -> None:
    """Fill an empty list with the strongest of the candidates ``index``, which have these scores."""
    offer(short, scores[: len(index)], 0, positive)
    trim(short, positive)
    for j in range(short.size[0]):
        short.candidate[j] = index[short.candidate[j]]
