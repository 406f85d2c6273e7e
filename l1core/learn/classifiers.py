"""The classifiers that sweeps and the command can run by name. To add one, list it here.

Each is called as ``classify(graph, y, **options)``, where y = -1 is unlabelled, and returns a result with
``labels`` (N,) and ``notes``, a tuple of sentences.
"""

from collections.abc import Callable
from typing import Any

from l1core.learn.blend import blend
from l1core.learn.propagation import propagate
from l1core.learn.rls import laplacian_rls

CLASSIFIERS: dict[str, Callable[..., Any]] = {
    "blend": blend,
    "propagation": propagate,
    "rls": lambda graph, y, **options: laplacian_rls(graph.points, graph, y, **options),
}
