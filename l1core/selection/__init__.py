"""Choosing a graph and its settings: cross-validation and sweeps."""
