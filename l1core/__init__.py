"""Exact L1 (lasso) graphs, and learning on graphs."""
