"""Picking the strongest few of many float32 scores without sorting, with a bound on all the rest."""

from typing import NamedTuple

import numpy as np

from l1core.lasso.jit import hot

STRIPES = 256


class Shortlist(NamedTuple):
    """The candidates kept so far. Every one that was offered and not kept has a pull of at most ``bar[0]``."""

    candidate: np.ndarray
    score: np.ndarray
    size: np.ndarray  # (kept, wanted)
    bar: np.ndarray
    tops: np.ndarray  # scratch


def allocate_lists(count: int, capacity: int) -> Shortlist:
    """Room for ``count`` lists: a `Shortlist` whose arrays all have one more axis, for `pick_list`."""
    return Shortlist(
        np.empty((count, 2 * capacity + 2), np.int32),
        np.empty((count, 2 * capacity + 2), np.float32),
        np.zeros((count, 2), np.int64),
        np.zeros((count, 1), np.float32),
        np.empty((1, STRIPES), np.float32),
    )


@hot
def pick_list(lists: Shortlist, i: int) -> Shortlist:
    return Shortlist(lists.candidate[i], lists.score[i], lists.size[i], lists.bar[i], lists.tops[0])


@hot
def _count_above(values: np.ndarray, flip: np.float32, bar: np.float32) -> int:
    count = np.int32(0)
    for i in range(len(values)):
        count = np.int32(count + (max(values[i], flip * values[i]) > bar))
    return int(count)


@hot
def _raise_bar(values: np.ndarray, flip: np.float32, low: np.float32, wanted: int) -> np.float32:
    """Bisect for a bar that ``wanted`` values pass, or a few less. Ties can leave far fewer."""
    if _count_above(values, flip, low) <= wanted:
        return low
    high = low
    for i in range(len(values)):
        high = max(high, max(values[i], flip * values[i]))
    for _ in range(30):
        middle = np.float32(0.5) * (low + high)
        count = _count_above(values, flip, middle)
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
    flip, kept = np.float32(1 if positive else -1), 0
    bar = _raise_bar(short.score[: short.size[0]], flip, short.bar[0], short.size[1])
    for i in range(short.size[0]):
        score = short.score[i]
        short.candidate[kept], short.score[kept] = short.candidate[i], score
        kept += max(score, flip * score) > bar
    short.size[0], short.bar[0] = kept, bar


@hot
def offer(short: Shortlist, scores: np.ndarray, first: int, positive: bool) -> None:
    """Consider the candidates ``first``, ``first + 1``... with these scores.

    One vector pass finds the maximum of each stripe (every 256th score); only stripes above the bar are read.
    """
    flip, tops = np.float32(1 if positive else -1), short.tops[: min(STRIPES, len(scores))]
    for j in range(len(tops)):
        tops[j] = max(scores[j], flip * scores[j])
    for start in range(STRIPES, len(scores), STRIPES):
        part = scores[start : start + STRIPES]
        for j in range(len(part)):
            tops[j] = max(tops[j], max(part[j], flip * part[j]))
    bar = short.bar[0] = _raise_bar(tops, flip, short.bar[0], short.size[1])
    kept, room = short.size[0], 2 * short.size[1] + 1
    for j in range(len(tops)):
        if tops[j] > bar:
            for i in range(j, len(scores), STRIPES):
                score = scores[np.uint32(i)]
                short.candidate[np.uint32(kept)], short.score[np.uint32(kept)] = first + i, score
                kept += max(score, flip * score) > bar
                if kept == room:
                    short.size[0] = kept
                    trim(short, positive)
                    kept, bar = short.size[0], short.bar[0]
    short.size[0] = kept
