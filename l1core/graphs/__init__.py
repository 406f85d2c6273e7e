"""Graphs: the `Graph` value, its kinds, the `Recipe` that builds one, and diagnostics."""
