"""An interval around each candidate's score, and the must and could sets that follow from them."""

import math
from typing import NamedTuple

import numpy as np

from l1core._numeric.jit import hot
from l1core._numeric.loops import copy, dot, dots, squared_distance, subtract_rows
from l1core._numeric.products import FLOAT64
from l1core.data.arrays import as_count
from l1core.lasso.bounds import UNKNOWN, split, top_directions
from l1core.lasso.design import Design, residual
from l1core.lasso.jobs import Job
from l1core.lasso.support import Support, l1_norm

# What decided a candidate in a round. The tally counts the first five, the SVD or distance
# intervals computed, and the rounds.
VERDICTS = ("sequential", "bound", "passed", "exact", "admitted", "edge", "self")
SEQUENTIAL, BOUND, PASSED, EXACT, ADMITTED, EDGE, SELF = range(len(VERDICTS))
COUNTS = (*VERDICTS[:EDGE], "intervals", "rounds")
INTERVALS, ROUNDS = range(EDGE, len(COUNTS))
BUCKETS = 256


class Sketch(NamedTuple):
    """Every point's coordinates along the top singular directions, and the length of the rest of it."""

    heads: np.ndarray
    tails: np.ndarray


class Workspace(NamedTuple):
    """What one thread knows about the candidates of the node that it is solving.

    ``lo[u] <= score <= hi[u]`` held when the residual's path so far, ``travel[0]``, was ``stamp[u]``.
    """

    sketch: Sketch
    lo: np.ndarray
    hi: np.ndarray
    stamp: np.ndarray
    score: np.ndarray  # exact, where a round needed it
    distance: np.ndarray  # from the node (Gaussian kernel)
    centre: np.ndarray  # scratch
    listed: np.ndarray  # a round's candidates
    ordered: np.ndarray  # the same, strongest first
    stale: np.ndarray  # scratch
    starts: np.ndarray  # scratch, by bucket
    verdict: np.ndarray
    travel: np.ndarray
    residual: np.ndarray  # (linear kernel)
    head: np.ndarray  # of the residual


def default_rank(columns: int) -> int:
    """More directions prune more and cost more; near this many, the two balance."""
    return max(1, min(columns // 2, round(6 * math.sqrt(columns))))


def sketch_of(design: Design, rank: int | None) -> Sketch:
    """The Gaussian kernel has no SVD bound, and gets the points themselves, by which to group them."""
    rank = default_rank(design.points.shape[1]) if rank is None else as_count("rank", rank)
    if design.gaussian:
        return Sketch(design.points, np.empty(0))
    return Sketch(*split(design.points, top_directions(design.points[: len(design.ridge)], rank)))


def allocate_workspace(design: Design, sketch: Sketch) -> Workspace:
    n = len(design.ridge)
    by_candidate = [*np.empty((6, n)), *np.empty((3, n), np.int32)]
    others = [np.empty(BUCKETS + 1, np.int32), np.empty(n, np.int8), np.zeros(1)]
    vectors = [np.empty(design.points.shape[1]), np.empty(sketch.heads.shape[1])]
    return Workspace(sketch, *by_candidate, *others, *vectors)


@hot
def forget(design: Design, p: int, known: Workspace) -> None:
    """Start on node p."""
    known.lo[:], known.hi[:], known.stamp[:], known.travel[0] = -UNKNOWN, UNKNOWN, -1.0, 0.0
    if design.gaussian:
        for u in range(len(known.distance)):
            known.distance[u] = math.sqrt(squared_distance(design.points[p], design.points[u]))


@hot
def follow_weights(design: Design, p: int, s: Support, known: Workspace) -> None:
    """Catch up with a change from the weights in ``s.mark``, which are then set to the present ones.

    No score moves by more than the residual does, and the square of that is at most change' G change.
    """
    change, k = s.gap[: s.size[2]], s.size[0]
    squared = moved = 0.0
    for a in range(len(change)):
        change[a], s.mark[a] = s.weight[a] - s.mark[a], s.weight[a]
        moved += abs(change[a])
    for a in range(len(change)):
        squared += change[a] * dot(change, s.gram[a])
    known.travel[0] += math.sqrt(max(squared, 0.0) + 8 * FLOAT64 * moved * moved)
    if not design.gaussian:
        residual(known.residual, design, p, s.member[:k], s.weight)
        copy(known.head, known.sketch.heads[p])
        subtract_rows(known.head, known.sketch.heads, s.member[:k], s.weight)


@hot
def _svd_bound(s: Support, known: Workspace, index: np.ndarray) -> None:
    """Narrow the intervals to: the heads' product, give or take the product of the tails."""
    squared, error = dot(known.residual, known.residual), 64 * FLOAT64 * (1 + l1_norm(s))
    rest = squared * (1 + 1e-12) + 2 * error * math.sqrt(squared) - dot(known.head, known.head)
    tail = math.sqrt(max(rest, 0.0))
    dots(known.centre, known.head, known.sketch.heads, index)
    for i in range(len(index)):
        u = np.uint32(index[i])
        radius = tail * known.sketch.tails[u] + error
        known.lo[u] = max(known.lo[u], known.centre[i] - radius)
        known.hi[u] = min(known.hi[u], known.centre[i] + radius)


@hot
def _distance_bound(gamma: float, lam: float, s: Support, known: Workspace, index: np.ndarray) -> None:
    """Narrow the intervals: no edge is nearer to a candidate than the ball round the node that holds them."""
    radius = plus = minus = 0.0
    for a in range(s.size[0]):
        radius = max(radius, known.distance[s.member[a]])
        plus, minus = plus + max(s.weight[a], 0.0), minus + max(-s.weight[a], 0.0)
    # Beyond `reach` every similarity is under `faint`, which decides a candidate without an exponential.
    faint = min(lam / 4 / (1 + plus + minus), 1.0)
    reach = radius + math.sqrt(-math.log(faint) / gamma)
    for u in index:
        d, least, most, near = known.distance[u], 0.0, faint, faint
        if d < reach:
            least = most = math.exp(-gamma * d * d)
            near = math.exp(-gamma * max(d - radius, 0.0) ** 2)
        known.lo[u] = max(known.lo[u], least - plus * near - 8 * FLOAT64)
        known.hi[u] = min(known.hi[u], most + minus * near + 8 * FLOAT64)


@hot
def screen(
    design: Design, p: int, bar: float, must: bool, s: Support, known: Workspace, index: np.ndarray, job: Job
) -> int:
    """Move the candidates of the must set, or else the could set, to the front of ``index``; count them.

    The sequential bound, which widens the last interval by the residual's travel since, is tried first.
    """
    lo, hi, now = known.lo, known.hi, known.travel[0]
    floor = -2 * UNKNOWN if design.positive else -bar
    doubtful = stale = 0
    for i in range(len(index)):
        u = np.uint32(index[i])
        since = now - known.stamp[u]
        low, high = lo[u] - since, hi[u] + since
        lo[u], hi[u], known.stamp[u], known.verdict[u] = low, high, now, SEQUENTIAL
        index[np.uint32(doubtful)] = known.stale[np.uint32(stale)] = u
        could = (high > bar) | (low < floor)
        doubtful += could
        stale += could & (since > 0)
    if design.gaussian:
        _distance_bound(design.gamma[p], bar, s, known, known.stale[:stale])
    else:
        _svd_bound(s, known, known.stale[:stale])
    listed = undecided = 0
    for i in range(doubtful):
        u = np.uint32(index[i])
        could = (hi[u] > bar) | (lo[u] < floor)
        known.verdict[u], index[np.uint32(listed)] = PASSED if could else BOUND, u
        undecided += could
        listed += (lo[u] > bar) | (hi[u] < floor) if must else could
    job.tally[INTERVALS] += stale
    job.tally[SEQUENTIAL] += len(index) - doubtful
    job.tally[BOUND] += doubtful - undecided
    job.tally[PASSED] += undecided - listed
    return listed
