"""Affinity matrices from points: L1, kNN, epsilon and full graphs, their Laplacians and diagnostics."""
