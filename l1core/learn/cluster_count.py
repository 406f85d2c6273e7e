"""How many clusters a graph has, which other counts are plausible, and how stable each is."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from l1core._numeric.work import parallel_map, report, stage
from l1core.data.dataset import UNLABELLED
from l1core.data.wording import counted
from l1core.graphs.graph import Graph, as_graph
from l1core.learn.cuts import largest_leak, modularity
from l1core.learn.embedding import best_kmeans, in_value_order, shared_by_copies, spare_eigenpairs, subgraph
from l1core.learn.fragments import core_spectrum, least_size, place_the_rest
from l1core.learn.one_cloud import straightest_slope, tighter_than_a_box
from l1core.learn.point_view import PointView
from l1core.learn.scores import adjusted_rand_index

# Every count up to SMALL is tried, and of the larger ones the SHORTLIST with the widest eigengaps.
SMALL, SHORTLIST = 8, 5
# Fewer points than this are not counted as a cluster.
FEWEST = 3
# The search goes up to FIRST_REACH, and on to LAST_REACH if the clusters do not seem to end there.
FIRST_REACH, LAST_REACH = 48, 192
# No cut through one cloud leaks less than about 0.2 times the root of the next eigenvalue.
SEPARATE, NECK = 0.1, 0.2
# On one cloud, the second eigenvalue is over this share of `straightest_slope`.
CURVED = 0.1
# A cloud with over this share of the points is not cut up just because others lie apart from it.
MOSTLY = 0.75
# From this many points on, a line of them has gaps by chance.
LONG_LINE = 50
# Gaps are measured between such roots of the eigenvalues, since within one long cluster they grow as squares.
ROOT = 1 / 4
# An eigenvalue up to this is 0 but for rounding.
ZERO = 1e-12
# Without points, a gap between eigenvalues that is this wide shows clusters.
WIDE_GAP = 0.08
# The most counts reported, and the share of the nodes that a trial of their stability keeps.
SHOWN, KEPT = 5, 0.8
ONE_CLOUD = "The data show no clusters: they form one cloud, which any cut would part arbitrarily."


class Count(NamedTuple):
    """A plausible number of clusters.

    Attributes
    ----------
    support : its score, as a share of the highest. NaN if the test for one cloud chose it instead.
    stability : the mean adjusted Rand index between its clusters and those found without a random fifth of the
        nodes: 1 if they are the same, and about 0 if unrelated. NaN for one cluster, or if there were no trials.
    """

    n_clusters: int
    support: float
    stability: float


@dataclass(frozen=True)
class ClusterCounts:
    """The plausible ``counts``, the best first, and a sentence with the ``reason`` for that one."""

    counts: tuple[Count, ...]
    reason: str

    @property
    def best(self) -> int:
        return self.counts[0].n_clusters

    def __str__(self) -> str:
        rows = (f"{k:8}  {support:7.2f}  {stability:9.2f}" for k, support, stability in self.counts)
        return "\n".join(["clusters  support  stability", *(row.replace("nan", "  -") for row in rows)])


def count_clusters(graph: Any, *, trials: int = 4, seed: int = 0) -> ClusterCounts:
    """Find how many clusters a `Graph` or an affinity matrix has.

    ``trials`` is how often the graph is thinned and clustered again to measure stability. It does not affect the
    choice, and 0 is several times quicker.

    >>> count_clusters(np.kron(np.eye(3), np.ones((5, 5)))).counts[0]
    Count(n_clusters=3, support=1.0, stability=1.0)
    """
    graph = in_value_order(as_graph(graph))[0]
    most = min(len(graph.duplicates.first), int(np.count_nonzero(graph.affinity.getnnz(axis=1))) // FEWEST)
    if most < 2:
        return ClusterCounts((Count(1, np.nan, np.nan),), "There are too few joined points for two clusters.")
    with stage(0, 1, of=1 + trials):
        for reach in (FIRST_REACH, LAST_REACH):
            search = _Search(graph, min(reach, most), seed)
            if most <= reach or not search.runs_out():
                break
        ranked, (best, reason) = search.candidates, search.choose()
    shown: dict[int, _Candidate] = {}
    for candidate in (best, *ranked):
        if len(shown) < SHOWN and (candidate.score > 0 or candidate is best):
            shown.setdefault(candidate.n_clusters, candidate)
    top, stabilities = ranked[0].score or 1.0, _stabilities(graph, list(shown.values()), trials, seed)
    counts = (
        Count(k, float(candidate.score / top), stability)
        for (k, candidate), stability in zip(shown.items(), stabilities, strict=True)
    )
    return ClusterCounts(tuple(counts), reason)


class _Candidate(NamedTuple):
    """A partition into ``parts``, of which ``n_clusters`` are too large to be fragments.

    ``leak`` is its `largest_leak` over the root of the next eigenvalue, which sets the cost of a further cut.
    """

    parts: int
    n_clusters: int
    labels: np.ndarray
    leak: float
    score: float


class _Search:
    """Partitions a graph into any number of parts up to ``reach``, from one set of eigenvectors."""

    def __init__(self, graph: Graph, reach: int, seed: int) -> None:
        self.graph, self.seed = graph, seed
        self.view = None if graph.points is None else PointView(graph)
        self.has_cells = bool(self.view and self.view.has_cells)
        self.core, self.component, spectrum = core_spectrum(graph, reach, spare_eigenpairs(0), "symmetric")
        self.values, self.reach = spectrum.values, min(reach, len(spectrum.values) - 1)
        vectors = np.zeros((graph.n_nodes, len(self.values)))
        vectors[self.core] = spectrum.vectors
        self.vectors = shared_by_copies(graph, self.core, vectors)

    def partition(self, k: int) -> np.ndarray:
        report()
        labels, used = np.full(self.graph.n_nodes, UNLABELLED), k + spare_eigenpairs(k)
        if self.component.max() + 1 >= k:
            labels[self.core] = np.where(self.component < k, self.component, UNLABELLED)
        else:
            spectrum = self.vectors[:, :used], self.values[:used]
            run = best_kmeans(self.graph.affinity, self.core, *spectrum, k, "symmetric", self.seed)[1]
            labels[self.core] = run.labels[-1]
        labels = np.unique(place_the_rest(self.graph, labels), return_inverse=True)[1]
        rival = self.view.second_opinion(labels, self.seed) if self.view else None
        return labels if rival is None else rival

    @cached_property
    def candidates(self) -> list[_Candidate]:
        """The partitions worth judging, the best first."""
        gaps = np.diff(self.values[: self.reach + 1] ** ROOT)[SMALL:]
        larger = SMALL + 1 + np.argsort(-gaps, kind="stable")[:SHORTLIST]
        counts = [*range(2, min(SMALL, self.reach) + 1), *sorted(larger.tolist())]
        # The first works out the view of the points for all. Of the others, the slowest start first.
        judged = [*map(self._judge, counts[:1]), *reversed(parallel_map(self._judge, counts[:0:-1]))]
        return sorted(judged, key=lambda candidate: -candidate.score)

    def _judge(self, k: int) -> _Candidate:
        A, labels, (last, following) = self.graph.affinity, self.partition(k), self.values[k - 1 : k + 1]
        n_clusters = max(1, int(np.sum(np.bincount(labels) >= max(FEWEST, least_size(len(labels), k)))))
        leak = largest_leak(A, labels) / np.sqrt(following) if following > ZERO and labels.any() else np.inf
        silhouette = self.view.silhouette(labels) if self.view else 1.0
        knit = max(modularity(A, labels), 0)
        if self.has_cells:
            # The cells themselves have a fine silhouette, so a large count must earn its place.
            return _Candidate(k, n_clusters, labels, leak, max(silhouette, 0) * knit / (k + 5))
        if leak < SEPARATE:
            # Such clusters may have any shape, and a long one has eigenvalues as low as those of the cut.
            last, silhouette = last * (leak / SEPARATE) ** (1 / ROOT), 1.0
        gap = following**ROOT - last**ROOT
        return _Candidate(k, n_clusters, labels, leak, gap * knit**3 * max(silhouette, 0.01))

    def runs_out(self) -> bool:
        """Whether the last count in reach still parts clusters, rather than cutting through them."""
        if self.has_cells:
            return False
        if (following := self.values[self.reach]) <= ZERO:
            return True
        # No partition leaks less than the mean eigenvalue, which mostly saves finding one.
        return (
            self.values[: self.reach].mean() < NECK * np.sqrt(following)
            and self._judge(self.reach).leak < NECK
        )

    def choose(self) -> tuple[_Candidate, str]:
        """Return the best partition, and the reason."""
        whole = _Candidate(1, 1, np.zeros(self.graph.n_nodes, np.int64), 0.0, np.nan)
        if self.values[self.reach] <= ZERO and not self.has_cells:
            return whole, f"The graph has over {self.reach} components, too many to be clusters."
        # Along a line, chance leaves gaps that part the graph, and no cluster can curve round another.
        line = self.view.components if self.view and self.view.components.shape[1] == 1 else None
        if line is not None and len(line) >= LONG_LINE and not tighter_than_a_box(line):
            return whole, ONE_CLOUD
        separate = [candidate for candidate in self.candidates if candidate.leak < SEPARATE]
        base = max(separate, key=lambda candidate: candidate.parts, default=whole)
        best, main = self.candidates[0], base.labels == np.bincount(base.labels).argmax()
        if not best.score or (main.mean() > MOSTLY and self._is_one_cloud(main, base.parts)):
            if base.n_clusters == 1:
                return whole, ONE_CLOUD
            best, cause = (
                base._replace(score=np.nan),
                "most of the points form one cloud, and the others lie apart",
            )
        elif self.has_cells:
            cause = "they are compact; the graph's own gaps only follow a column of few values"
        elif best.leak < SEPARATE:
            cause = "they are far cheaper to cut apart than to cut through"
        else:
            cause = "they best combine a gap in the eigenvalues with tightly knit groups"
        return best, f"The choice is {counted(best.n_clusters, 'cluster')}, because {cause}."

    def _is_one_cloud(self, nodes: np.ndarray, parts: int) -> bool:
        """Whether these nodes, the largest of so many separate parts, show no sign of clusters."""
        if self.view is None:
            finer = [candidate for candidate in self.candidates if candidate.parts > parts]
            gaps = np.diff(self.values)
            return not any(found.leak < NECK or gaps[found.parts - 1] > WIDE_GAP for found in finer[:SHOWN])
        A, Z = self.graph.affinity[nodes][:, nodes], self.view.components[nodes]
        return not tighter_than_a_box(Z) and self.values[parts] > CURVED * straightest_slope(A, Z)


def _stabilities(graph: Graph, candidates: list[_Candidate], trials: int, seed: int) -> list[float]:
    """Return for each candidate how well the clusters of thinned graphs agree with its own."""
    reach, rng = max(candidate.parts for candidate in candidates), np.random.default_rng(seed)
    if not trials or reach == 1:
        return [np.nan] * len(candidates)
    agreement = np.full((trials, len(candidates)), np.nan)
    places = [place for place, candidate in enumerate(candidates) if candidate.n_clusters > 1]
    for trial in range(trials):
        kept = np.sort(rng.permutation(graph.n_nodes)[: int(np.ceil(KEPT * graph.n_nodes))])
        with stage(1 + trial, 2 + trial, of=1 + trials):
            search = _Search(subgraph(graph, kept), reach, seed + trial)
            partitions = parallel_map(search.partition, [candidates[place].parts for place in places])
        for place, found in zip(places, partitions, strict=True):
            agreement[trial, place] = adjusted_rand_index(candidates[place].labels[kept], found)
    return agreement.mean(axis=0).tolist()
