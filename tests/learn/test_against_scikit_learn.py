"""The few routines that are written here only so that the command need not import scikit-learn."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, balanced_accuracy_score
from sklearn.tree import DecisionTreeClassifier

from l1core.data.axes import principal_components
from l1core.learn.scores import adjusted_rand_index
from l1core.learn.small_tree import tree_skill


@pytest.mark.parametrize("shape", [(400, 8), (60, 40), (20, 70), (600, 90), (90, 600), (12, 600), (600, 300)])
@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_matrix])
def test_principal_components(shape, stored):
    rng = np.random.default_rng(0)
    X = stored(rng.random(shape) * (rng.random(shape) < 0.3))
    count = min(10, min(shape) - 2)
    assert principal_components(X, count, 3) == pytest.approx(
        PCA(count, random_state=3).fit_transform(X), abs=1e-8
    )


@pytest.mark.parametrize("seed", range(20))
def test_adjusted_rand_index(seed):
    rng = np.random.default_rng(seed)
    one = rng.integers(1 + seed % 5, size=[2, 30, 200_000][seed % 3])
    other = np.where(rng.random(len(one)) < 0.7, one, rng.integers(1 + seed % 4))
    assert adjusted_rand_index(one, other) == pytest.approx(adjusted_rand_score(one, other))


@pytest.mark.parametrize("seed", range(20))
def test_tree_skill(seed):
    rng, count = np.random.default_rng(seed), 2 + seed % 5
    clusters = rng.choice(count, 700, p=rng.dirichlet(np.full(count, 5)))
    numbers = (rng.permutation(count)[clusters] + rng.normal(size=700) * rng.random()).round(1)[:, None]
    categories = sparse.csr_matrix(numbers.round() == np.arange(-2, 8), dtype=float)
    for values in (numbers, categories):
        tree = DecisionTreeClassifier(max_leaf_nodes=count, class_weight="balanced").fit(values, clusters)
        expected = balanced_accuracy_score(clusters, tree.predict(values), adjusted=True)
        assert tree_skill(values, clusters, count) == pytest.approx(expected)
