"""Exact L1 (lasso) graphs, and learning on graphs.

Names are imported on first use, so that the command starts at once and a graph does not wait for the learners.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "graphs.graph": ["Graph"],
    "graphs.recipe": ["Recipe"],
    "graphs.builders": ["lasso_graph", "lasso_graphs", "knn_graph", "epsilon_graph", "full_graph"],
    "graphs.lasso_graph": ["LassoGraph"],
    "graphs.diagnostics": ["diagnose"],
    "graphs.layout": ["graph_layout"],
    "selection.sweep": ["sweep"],
    "lasso.lars": ["lars_path"],
    "estimators.classifiers": ["GraphClassifier", "LabelPropagation"],
    "estimators.clustering": ["SpectralClustering"],
    "estimators.rls": ["LaplacianRLS"],
    "estimators.transformer": ["L1GraphTransformer"],
    "_numeric.work": ["running", "Cancelled"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'l1core' has no attribute {name!r}")
    return getattr(import_module(f"l1core.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
