"""Small made-up tables, counts and texts, each with its three true groups."""

import numpy as np
import pandas as pd
from scipy import sparse


def customers(n=240, seed=0):
    """Numbers in unlike units and a category, which all tell the groups apart, and a flag that does not."""
    rng, y = np.random.default_rng(seed), np.arange(n) % 3
    columns = {
        "age": rng.normal(30 + 15 * y, 4),
        "income": rng.lognormal(10 + 0.5 * (y == 1), 0.2),
        "town": np.array(["Ayr", "Ely", "Rye"])[np.where(rng.random(n) < 0.03, rng.integers(3, size=n), y)],
        "member": rng.random(n) < 0.5,
    }
    return pd.DataFrame(columns), y


def counts(n=150, words=600, seed=0):
    """Word counts of texts of very unequal length, with half the words from the text's own topic."""
    rng, y = np.random.default_rng(seed), np.arange(n) % 3
    row = np.repeat(np.arange(n), rng.integers(15, 80, n))
    topical = y[row] * (words // 3) + rng.integers(words // 10, size=len(row))
    word = np.where(rng.random(len(row)) < 0.5, topical, rng.integers(words, size=len(row)))
    return sparse.csr_matrix((np.ones(len(row)), (row, word)), shape=(n, words)), y


def texts(n=150, seed=0):
    X, y = counts(n, seed=seed)
    return [" ".join(f"w{word}" for word in np.repeat(row.indices, row.data.astype(int))) for row in X], y
