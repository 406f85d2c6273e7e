"""Exact L1 (lasso) graphs, and learning on graphs.

Names are imported on first use, so that the command starts at once and a graph does not wait for the learners.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "lasso_graph": "graphs.l1",
    "lasso_graphs": "graphs.l1",
    "LassoGraph": "graphs.l1",
    "knn_graph": "graphs.similarity",
    "epsilon_graph": "graphs.similarity",
    "full_graph": "graphs.similarity",
    "Recipe": "graphs.recipe",
    "diagnose": "graphs.diagnostics",
    "sweep": "learn.sweep",
    "Cancelled": "lasso.threads",
    "lars_path": "lasso.lars",
    "SpectralClustering": "learn.estimators",
    "LabelPropagation": "learn.estimators",
    "LaplacianRLS": "learn.estimators",
    "L1GraphTransformer": "learn.estimators",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'l1core' has no attribute {name!r}")
    return getattr(import_module(f"l1core.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
