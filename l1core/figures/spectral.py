"""Spectral clustering, stage by stage."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from l1core.data.projection import project
from l1core.data.wording import counted, rounded
from l1core.figures import style
from l1core.figures.graphs import BACKDROP, CROSS_KEY, backdrop, edge_layers
from l1core.figures.matrices import confusion_plot, matrix_plot
from l1core.figures.plot import Edges, Key, Plot, Step
from l1core.figures.points import VALUE_KEYS, Map, class_keys, class_marker, has_classes
from l1core.learn.cuts import cut_values
from l1core.learn.scores import cluster_scores
from l1core.learn.spectral import Clustering
from l1core.linalg.laplacian import laplacian

LAPLACIANS = {
    "symmetric": "L = I − D<sup>−½</sup> A D<sup>−½</sup>",
    "random_walk": "L = I − D<sup>−1</sup> A",
    "unnormalised": "L = D − A",
}
MOST_VECTORS, MOST_ITERATIONS = 6, 15


@dataclass(frozen=True, eq=False)
class SpectralStory:
    """The steps from a graph to its clusters. Each step's first plot can stand alone."""

    where: Map
    name: str
    affinity: sparse.csr_matrix
    kind: str
    result: Clustering

    def steps(self) -> list[Step]:
        return [
            self._graph(),
            *self._matrices(),
            self._spectrum(),
            *self._vectors(),
            *self._assignment(),
            self._end(),
        ]

    @cached_property
    def k(self) -> int:
        run = self.result.kmeans
        return int(self.result.labels.max()) + 1 if run is None else run.centres.shape[1]

    @property
    def used(self) -> int:
        """How many eigenvectors went into the embedding."""
        return self.result.embedding.shape[1]

    @cached_property
    def _backdrop(self) -> tuple[tuple[Edges, ...], Key]:
        return backdrop(self.where, self.affinity, 0.7)

    def _map(self, points: dict, subtitle: str, keys: tuple[Key, ...] = ()) -> Plot:
        edges, key = self._backdrop
        return self.where.plot([points], self.name, subtitle, edges=edges, legend=(*keys, key))

    @cached_property
    def _keys(self) -> tuple[Key, ...]:
        return class_keys([f"cluster {c + 1}" for c in range(self.k)])

    @cached_property
    def _bare(self) -> Plot:
        return self._map(self.where.markers({"color": style.GREY}), counted(self.affinity.nnz // 2, "edge"))

    def _graph(self) -> Step:
        formula = f"N = {self.affinity.shape[0]:,}, total weight = {self.affinity.sum() / 2:,.4g}"
        return Step(
            [self._bare], "Graph", "Similar points are joined; from here on only the graph is used.", formula
        )

    def _matrices(self) -> list[Step]:
        vectors = self.result.eigenvectors
        order = np.lexsort((vectors[:, min(self.k, vectors.shape[1] - 1)], self.result.labels))
        A, sort = sparse.csr_matrix(self.affinity), "rows sorted by final cluster"
        affinity = matrix_plot(A, order, self.name, f"affinity A, {sort}")
        L, degrees = laplacian(A, self.kind), A.sum(axis=1)
        return [
            Step(
                [affinity, self._bare],
                "Affinity",
                "As a matrix, a good cluster is a block on the diagonal with little beside it.",
                f"d = A·1, from {rounded(degrees.min())} to {rounded(degrees.max())}",
            ),
            Step(
                [matrix_plot(L, order, self.name, f"Laplacian L, {sort}"), affinity],
                "Laplacian",
                "The Laplacian measures how much a function on the points changes across the edges.",
                f"{LAPLACIANS[self.kind]}, trace {L.trace():,.4g}",
            ),
        ]

    def _spectrum(self) -> Step:
        values, gap = self.result.eigenvalues, self.result.eigengap_k
        top = values[-1] or 1
        numbers = np.arange(1, len(values) + 1)
        traces = [
            style.line(numbers[gap - 1 : gap + 1], values[gap - 1 : gap + 1], style.ORANGE, width=4),
            style.dots(
                numbers[: self.used], values[: self.used], style.BLUE, 12, hover=[f"{v:.3g}" for v in values]
            ),
            style.dots(
                numbers[self.used :],
                values[self.used :],
                style.GREY,
                9,
                symbol=1,
                hover=[f"{v:.3g}" for v in values[self.used :]],
            ),
        ]
        layout = style.layout(
            style.axis("number", range=[0.5, len(values) + 0.5], dtick=1 + len(values) // 16, showgrid=False),
            style.axis("eigenvalue", range=[-0.06 * top, 1.06 * top]),
        )
        keys = (
            Key("used", style.BLUE, "●", 0),
            Key("not used", style.GREY, "■", 1),
            Key("eigengap", style.ORANGE),
        )
        plot = Plot(
            traces, layout, self.name, f"lowest eigenvalues · the widest gap follows number {gap}", keys
        )
        sentence = (
            "Each eigenvalue near zero marks a part that is cheap to cut off; the eigengap ends their run."
        )
        return Step(
            [plot, self._bare],
            "Spectrum",
            sentence,
            f"e<sub>{gap + 1}</sub> − e<sub>{gap}</sub> = {self.result.eigengap:.3g}",
        )

    def _vectors(self) -> list[Step]:
        steps = []
        for i, value in enumerate(self.result.eigenvalues[: min(self.k + 1, MOST_VECTORS)]):
            vector = self.result.eigenvectors[:, i]
            ranked = np.sort(vector)[np.linspace(0, len(vector) - 1, min(len(vector), 500)).astype(int)]
            curve = style.line(np.linspace(0, 1, len(ranked)), ranked, style.INK)
            layout = style.layout(
                style.axis("share of the points", tickformat=".0%"), style.axis("value", rangemode="tozero")
            )
            plots = [
                self._map(
                    self.where.by_value(vector),
                    f"eigenvector {i + 1}" if i < self.used else f"eigenvector {i + 1}, not used",
                    VALUE_KEYS,
                ),
                Plot([curve], layout, "Its values in order", "a step between plateaus parts two clusters"),
            ]
            sentence = (
                "An eigenvalue of zero belongs to a vector that only marks out a connected component."
                if value < 1e-10
                else f"Eigenvector {i + 1} is the smoothest function on the graph that is unlike those before it."
            )
            steps.append(
                Step(
                    plots,
                    "Eigenvectors",
                    sentence,
                    f"L v<sub>{i + 1}</sub> = {value:.3g} v<sub>{i + 1}</sub>",
                )
            )
        return steps

    def _assignment(self) -> list[Step]:
        result, run = self.result, self.result.kmeans
        flat = project(result.embedding)
        # The projection is affine, so the same map carries the centres into the picture.
        lift = np.linalg.lstsq(np.column_stack([result.embedding, np.ones(len(flat))]), flat)[0]
        space = Map(self.where.data, flat)
        drawn = f", {self.used} dimensions drawn by PCA" if self.used > 2 else ""
        subtitle = f"the embedding{drawn} · points may coincide"

        def both(labels: np.ndarray, extra: list[dict], keys: tuple[Key, ...], note: str) -> list[Plot]:
            embedded = space.plot([space.by_class(labels), *extra], self.name, subtitle, legend=keys)
            return [embedded, self._map(self.where.by_class(labels), note, keys)]

        nobody, unit = np.full(len(flat), -1), ", scaled to length 1" if self.kind == "symmetric" else ""
        steps = [
            Step(
                both(nobody, [], (), "the same points where they lie"),
                "Embedding",
                f"Each point moves to its values in the first {self.used} eigenvectors, where clusters are compact.",
                f"z<sub>i</sub> = (v<sub>1</sub>[i], …, v<sub>{self.used}</sub>[i]){unit}",
            )
        ]
        if run is None:
            sizes = " + ".join(map(str, np.bincount(result.labels)[:12]))
            sentence, rule = {
                "sign": ("The second eigenvector is split at zero.", "cluster = sign v<sub>2</sub>"),
                "points": (
                    "The categories cut this graph into cells, and k-means on the points themselves groups them better.",
                    "cluster = nearest centre among the points",
                ),
                "components": (
                    "The graph is already in pieces, so they are the clusters.",
                    "cluster = component",
                ),
            }[result.assignment]
            return [
                *steps,
                Step(
                    both(result.labels, [], self._keys, "clusters"),
                    "Assignment",
                    sentence,
                    f"{rule}: {sizes} points",
                ),
            ]
        keys = (*self._keys, Key("centre", style.INK, "◎", 100))
        for t in np.unique(np.linspace(0, len(run.labels) - 1, MOST_ITERATIONS).astype(int)):
            labels = nobody.copy()
            labels[result.core] = run.labels[t]
            at = space.place(np.column_stack([run.centres[t], np.ones(self.k)]) @ lift)
            ring = class_marker(np.arange(self.k))["symbol"] + 100
            centres = style.dots(*at, style.INK, 20, symbol=ring, line={"width": 2})
            if t == len(run.labels) - 1:
                sentence = run.ending
            elif t == 0:
                sentence = "k-means starts from spread-out centres."
            else:
                sentence = "Each centre moves to its points' mean, and each point joins the nearest centre."
            formula = f"Σ ‖z<sub>i</sub> − centre‖² = {rounded(max(run.inertia[t], 0), 4)}"
            steps.append(
                Step(
                    both(labels, [centres], keys, f"k-means iteration {t + 1}"),
                    "Assignment",
                    sentence,
                    formula,
                )
            )
        return steps

    def _end(self) -> Step:
        data, cuts, extra, subtitle = self.where.data, self.result.cuts, [], counted(self.k, "cluster")
        if has_classes(data):
            scores = cluster_scores(data.y, self.result.labels)
            extra = [confusion_plot(scores, data.classes)]
            subtitle = f"accuracy {scores.accuracy:.1%} · NMI {scores.nmi:.2f}, by the true labels"
        plot = self._map(self.where.by_class(self.result.labels), subtitle, self._keys)
        formula = f"cut = {rounded(cuts.cut, 4)}, ratio cut = {rounded(cuts.ratio)}, normalised cut = {cuts.normalised:.3g}"
        return Step(
            [plot, *extra],
            "Result",
            "Every point has its cluster, so the timeline ends; play it from the start.",
            formula,
        )


def cuts_step(where: Map, name: str, affinity: sparse.csr_matrix, splits: Mapping[str, np.ndarray]) -> Step:
    """Splits in two, by title, side by side. The first is the exact minimum cut."""
    plots, costs, keys = (
        [],
        [],
        (*class_keys(["larger side", "smaller side"]), CROSS_KEY._replace(text="cut edge")),
    )
    for title, labels in splits.items():
        labels = labels if 2 * labels.sum() <= len(labels) else 1 - labels
        cuts, small = cut_values(sparse.csr_matrix(affinity), labels), np.flatnonzero(labels)
        sizes = f"{len(labels) - len(small)} + {len(small)} points"
        subtitle = f"{sizes} · cut {rounded(cuts.cut)} · normalised {cuts.normalised:.2g}"
        traces = [where.by_class(labels)]
        if len(small) < 10:
            traces.append(where.outlined(small, labels[small]))
        edges = edge_layers(where, affinity, labels, most=BACKDROP)
        plots.append(where.plot(traces, f"{title} · {name}", subtitle, edges=edges, legend=keys))
        costs.append(len(small))
    sentence = (
        f"The cheapest cut takes off only {costs[0]} of the points; dividing by the sides' sizes rewards balance."
        if 4 * costs[0] < costs[-1]
        else "Here even the cheapest cut is much like the balanced ones; with more noise it takes off a stray point."
    )
    formula = "ratio cut = cut · (1/|S| + 1/|T|), &emsp; normalised cut = cut · (1/vol S + 1/vol T)"
    return Step(plots, "Three cuts", sentence, formula)
