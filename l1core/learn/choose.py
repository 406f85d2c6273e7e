"""The documented path to `l1core.selection.choose.choose_graph`."""

from l1core.selection.choose import choose_graph

__all__ = ["choose_graph"]
