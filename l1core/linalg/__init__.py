"""Laplacians, their linear systems and their eigenvectors."""
