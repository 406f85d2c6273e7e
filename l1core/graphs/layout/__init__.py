"""A picture of a graph: positions in the plane at which joined nodes are near."""

from typing import Any

import numpy as np

from l1core._numeric.work import serial_blas, stage
from l1core.graphs.layout.descent import descend
from l1core.graphs.layout.packing import uncover
from l1core.graphs.layout.springs import as_springs
from l1core.graphs.layout.start import as_reference, make_guide, own_reference

JITTER = 0.02


@serial_blas()
def graph_layout(affinity: Any, *, init: Any = None, random_state: Any = 0) -> np.ndarray:
    """Return (N, 2) positions from -1 to 1 at which joined nodes are near, by t-SNE on the graph's own weights.

    Parameters
    ----------
    affinity : a `Graph`, or an N x N matrix of non-negative weights, dense or sparse. Direction and loops are ignored.
    init : (N, 2) positions on any scale, such as the first two principal components. Similar graphs with the same
        ``init`` get similar pictures. By default the start comes from the graph's shortest paths.
    random_state : seeds the slight jitter of the start. The same seed gives the same picture on any number of threads.

    >>> pairs = graph_layout([[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]])
    >>> np.linalg.norm(pairs - pairs[0], axis=1).argsort()[:2]
    array([0, 1])
    """
    springs, rng = as_springs(affinity), np.random.default_rng(random_state)
    n = springs.shape[0]
    reference = None if init is None else as_reference(init, n)
    if n < 2:
        return np.zeros((n, 2))
    with stage(0.0, 0.1):
        reference = own_reference(springs) if reference is None else reference
    # Each node has its own jitter whatever the edges are. It parts nodes that nothing else tells apart.
    jitter = rng.normal(scale=JITTER, size=(n, 2)).T.astype(np.float32, order="C")
    with stage(0.1, 0.2):
        guide = make_guide(springs, reference) + jitter
    with stage(0.2, 0.95):
        xy = descend(springs, guide)
    with stage(0.95, 1.0):
        xy = uncover(xy, jitter).T.astype(float, order="C")
    xy -= (xy.min(axis=0) + xy.max(axis=0)) / 2
    return xy / np.abs(xy).max()
