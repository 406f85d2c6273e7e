import gc
import pickle
import weakref

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

from l1core import Graph, GraphClassifier, Recipe, sweep
from l1core.data.catalogue import load
from l1core.learn.baseline import logistic_baseline
from l1core.learn.blend import blend, classify, fitting, node_features, queries
from l1core.learn.blend.calibration import neighbours_votes
from l1core.learn.blend.features import random_walk
from l1core.learn.blend.ridge import Ridge, fit_ridge
from l1core.learn.labels import draw_labels
from l1core.learn.propagation import propagate
from l1core.learn.scores import accuracy
from l1core.selection.choose import choose_graph

WINE = load("wine")
OVERLAPPING = make_blobs(900, 8, centers=3, center_box=(-1.5, 1.5), random_state=3)


def features_of(X):
    return node_features(choose_graph(X).graph)


def right(labels, y, given):
    return accuracy(y[given < 0], labels[given < 0])


@pytest.fixture(scope="module")
def digits():
    X, y = load_digits(return_X_y=True)
    return features_of(X[:900]), y[:900]


@parametrize_with_checks([GraphClassifier()])
@pytest.mark.filterwarnings("ignore::UserWarning", "ignore:invalid value encountered in cast")
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_ridge_model_is_kernel_regression_and_leaves_one_out_exactly():
    rng = np.random.default_rng(0)
    Z, T, prior = rng.normal(size=(9, 12)), rng.normal(size=(9, 2)), rng.uniform(0.1, 2, 12)
    model, K = Ridge(Z.T @ Z, Z.T @ T, prior, 0.3), Z * prior @ Z.T
    np.testing.assert_allclose(Z @ model.weights, K @ np.linalg.solve(K + 0.3 * np.eye(9), T))
    others = np.linalg.solve(K[1:, 1:] + 0.3 * np.eye(8), T[1:])
    np.testing.assert_allclose(model.held_out(Z, T)[0], K[0, 1:] @ others)
    spread = model.spread(Z)
    np.testing.assert_allclose(spread @ spread.T, K - K @ np.linalg.solve(K + 0.3 * np.eye(9), K), atol=1e-12)


def test_the_labels_find_the_block_that_explains_them():
    Z = np.random.default_rng(0).normal(size=(60, 21)) / np.sqrt(10)
    model = fit_ridge(Z, Z[:, :10].sum(axis=1, keepdims=True), np.arange(21) // 10, np.array([0.5, 0.5, 1]))
    assert model.prior[0] > 10 * model.prior[10]


def test_a_label_does_not_vote_for_itself():
    walk, Y = random_walk(Recipe("knn", k=4).build(WINE.X).affinity), np.eye(3)[WINE.y]
    steps = (walk + walk @ walk).toarray() / 2
    np.fill_diagonal(steps, 0)
    np.testing.assert_allclose(neighbours_votes(walk, Y), steps @ Y, atol=1e-12)


def test_each_pick_lowers_the_variance_most():
    rng = np.random.default_rng(0)
    spread, weights = rng.normal(size=(30, 10)), rng.random(30)
    K = spread @ spread.T

    def left(rows):
        return weights @ np.diag(
            K - K[:, rows] @ np.linalg.solve(K[rows][:, rows] + np.eye(len(rows)), K[rows])
        )

    picks = []
    for _ in range(8):
        picks.append(min(set(range(30)) - set(picks), key=lambda row: left([*picks, row])))
    assert queries._most_informative(spread, weights, 1.0, 8) == picks


@pytest.mark.parametrize("shape", ["moons", "circles", "spirals", "rings"])
def test_clean_shapes_are_followed_along_the_graph(shape):
    data, new = load(shape), load(shape, size=100, seed=1)
    model = GraphClassifier().fit(data.X, draw_labels(data.y, 2))
    assert np.mean(model.transduction_ == data.y) > 0.99
    assert model.score(new.X, new.y) > 0.97


def test_it_beats_the_graph_where_one_column_decides_and_the_columns_where_the_graph_does(digits):
    X = np.random.default_rng(0).normal(size=(600, 20))
    y = (X[:, 0] > 0).astype(int)
    model = GraphClassifier().fit(X, given := draw_labels(y, 20))
    assert right(model.transduction_, y, given) > right(propagate(model.graph_, given).labels, y, given) + 0.1
    features, y = digits
    given = draw_labels(y, 3)
    plain = logistic_baseline(features.graph.points, given)
    assert right(classify(features, given).labels, y, given) > right(plain, y, given) + 0.05


def test_the_confidence_matches_the_accuracy(digits):
    for features, y in (digits, (features_of(OVERLAPPING[0]), OVERLAPPING[1])):
        results = [classify(features, draw_labels(y, 10, seed)) for seed in range(20)]
        sure = np.concatenate([result.confidence[~result.given] for result in results])
        hits = np.concatenate([(result.labels == y)[~result.given] for result in results])
        assert np.mean([result.accuracy for result in results]) == pytest.approx(hits.mean(), abs=0.05)
        assert hits[sure > 0.9].mean() > 0.9 > 0.7 > hits[sure < 0.6].mean()


def test_the_rows_asked_for_teach_more_than_random_ones(digits):
    (features, y), gains = digits, []
    for seed in range(4):
        given = draw_labels(y, 1, seed)
        asked = classify(features, given).label_next(20)
        drawn = np.random.default_rng(seed).permutation(np.flatnonzero(given < 0))[:20]
        more = (np.where(np.isin(np.arange(len(y)), rows), y, given) for rows in (asked, drawn))
        gains.append(np.subtract(*(right(classify(features, shown).labels, y, shown) for shown in more)))
    assert np.mean(gains) > 0.02


def test_label_next_gives_each_unlabelled_row_once(digits):
    features, y = digits
    result = classify(features, given := draw_labels(y, 2))
    everything = result.label_next(10_000)
    assert sorted(everything) == np.flatnonzero(given < 0).tolist()
    assert result.label_next(3).tolist() == everything[:3].tolist()
    assert everything[0] not in result.label_next(3, skip=everything[:1])
    assert classify(features, y).label_next(3).tolist() == []
    with pytest.raises(ValueError, match="whole number"):
        result.label_next(0)


def test_flipped_labels_are_doubted(digits):
    features, y = digits
    flipped, given = np.arange(5, 900, 30), y.copy()
    given[flipped], given[0] = (y[flipped] + 3) % 10, -1
    result = classify(features, given)
    assert np.isin(np.argsort(-result.doubt)[:30], flipped).mean() > 0.85
    assert np.isin(result.doubted, flipped).mean() > 0.85
    assert np.mean(result.alternative[flipped] == y[flipped]) > 0.9
    assert np.isnan(result.doubt).nonzero()[0].tolist() == [0]
    assert (result.labels[1:] == given[1:]).all()


def test_the_first_labels():
    X, y = make_blobs(300, 5, centers=4, random_state=0)
    features, given = pickle.loads(pickle.dumps(features_of(X))), np.full(300, -1)
    nothing = classify(features, given)
    assert (nothing.labels == -1).all() and not nothing.confidence.any() and np.isnan(nothing.accuracy)
    rows = nothing.label_next(4)
    assert sorted(y[rows]) == [0, 1, 2, 3]
    given[rows[0]] = 7
    one_class = classify(features, given)
    assert (one_class.labels == 7).all() and np.isnan(one_class.accuracy)
    assert sorted(y[one_class.label_next(3)]) == sorted(y[rows[1:]])
    given[rows] = y[rows]
    one_each = classify(features, given)
    assert np.mean(one_each.labels == y) > 0.98
    assert one_each.doubt[rows].tolist() == [0] * 4 and not len(one_each.doubted)


def test_a_graph_without_points():
    rng, y = np.random.default_rng(0), np.arange(300) % 3
    A = np.triu(rng.random((300, 300)) < np.where(y[:, None] == y, 0.1, 0.01), 1)
    pairs = sparse.block_diag([[[0, 1], [1, 0]]] * 60)
    given = np.r_[draw_labels(y, 2), 2, [-1] * 119]
    with pytest.warns(UserWarning, match="No label reaches 118 points"):
        model = GraphClassifier("precomputed").fit(sparse.block_diag([A + A.T, pairs]).astype(float), given)
    assert np.mean(model.transduction_[:300] == y) > 0.97
    assert model.transduction_[300:].tolist() == [2, 2] + [-1] * 118
    links = np.zeros((4, 420))
    links[0, :300], links[1, 301], links[2, 310] = y == 1, 1, 1
    assert model.predict(links).tolist() == [1, 2, -1, -1]


def test_points_alone_classify_where_the_graph_has_no_edge():
    graph = Graph(sparse.csr_matrix((178, 178)), Recipe().prepare(WINE.X).X)
    assert np.mean(blend(graph, draw_labels(WINE.y, 5)).labels == WINE.y) > 0.9


def test_the_order_of_the_rows_and_their_unit_do_not_matter():
    X, y = OVERLAPPING[0][:200], OVERLAPPING[1][:200]
    given, order = draw_labels(y, 5), np.random.default_rng(0).permutation(200)
    model = GraphClassifier().fit(X, given)
    shuffled = GraphClassifier().fit(X[order], given[order])
    np.testing.assert_allclose(shuffled.label_distributions_, model.label_distributions_[order], atol=1e-3)
    assert order[shuffled.label_next(5)].tolist() == model.label_next(5).tolist()
    for unit in (1e-150, 1e150):
        assert np.mean(GraphClassifier().fit(unit * X, given).transduction_ == model.transduction_) > 0.97


def test_a_wild_row_and_copies_do_no_harm():
    X, y = make_blobs(300, 6, centers=3, center_box=(-4, 4), random_state=1)
    given = np.r_[draw_labels(y, 3), [-1] * 201]
    model = GraphClassifier(scale="none").fit(np.r_[X, np.full((1, 6), 1e9), np.repeat(X[:1], 200, 0)], given)
    assert np.mean(model.transduction_[:300] == y) > 0.97
    assert len(np.unique(model.label_distributions_[301:], axis=0)) == 1
    assert GraphClassifier().fit(np.ones((4, 2)), [0, 0, 1, -1]).transduction_[:3].tolist() == [0, 0, 1]


def test_new_rows_of_a_table_are_matched_by_name():
    rng, y = np.random.default_rng(0), np.arange(300) % 2
    table = pd.DataFrame(
        {
            "size": np.where(rng.random(300) < 0.1, np.nan, rng.normal(3 * y)),
            "colour": np.where(rng.random(300) < 0.9, np.array(["red", "blue"])[y], "green"),
            "age": rng.normal(50, 10, 300),
        }
    )
    names = np.array(["cat", "dog"], dtype=object)[y]
    model = GraphClassifier().fit(table[:200], np.where(np.arange(200) < 10, names[:200], None))
    new = table[200:][["age", "colour", "size"]].assign(other=1)
    assert model.score(new, names[200:]) > 0.95
    np.testing.assert_allclose(model.predict_proba(new[:1]), model.predict_proba(table[200:])[:1], atol=1e-5)


def test_sparse_counts():
    rng, y = np.random.default_rng(0), np.arange(400) % 4
    topics = rng.dirichlet(np.full(900, 0.1), 4)
    X = sparse.csr_matrix([rng.multinomial(15, topics[k]) for k in y])
    model = GraphClassifier().fit(X[:300], draw_labels(y[:300], 2))
    assert np.mean(model.transduction_ == y[:300]) > 0.95
    assert model.score(X[300:], y[300:]) > 0.95
    assert model.predict_proba(sparse.csr_matrix((1, 900))).max() < 0.6


def test_features_are_computed_once_and_go_with_their_graph(monkeypatch):
    made = []
    monkeypatch.setattr(fitting, "node_features", lambda graph: made.append(1) or node_features(graph))
    result = sweep(WINE.X, WINE.y, {"labels": [2, 5]}, graphs=["knn"], learner="blend")
    assert len(made) == 1 and result.means("knn").min() > 0.85
    graph = Recipe("knn").build(WINE.X)
    features = weakref.ref(blend(graph, WINE.y).features)
    del graph
    gc.collect()
    assert features() is None


def test_the_baseline_is_logistic_regression_in_any_unit():
    Z, given = Recipe(scale="zscore").prepare(WINE.X).X, draw_labels(WINE.y, 2)
    expected = LogisticRegression().fit(Z[given >= 0], given[given >= 0]).predict(Z)
    assert 0.7 < np.mean(expected == WINE.y) < 1
    for points in (Z, 1e-9 * Z + 1e-6, sparse.csr_matrix(Z)):
        assert (logistic_baseline(points, given) == expected).all()


def test_a_sweep_says_whether_a_graph_helps():
    X = np.random.default_rng(0).normal(size=(400, 15))
    y = (X[:, 0] > 0).astype(int)
    flat = sweep(X, y, {"k": [5, 10], "labels": [20, 40]}, graphs=["knn"])
    given = draw_labels(y, 40, seed=1)
    assert flat.scores("baseline")[1, 1] == right(logistic_baseline(X, given), y, given)
    assert "logistic regression wins" in flat.verdict and "does not help" in flat.verdict
    assert {trial.graph for trial in flat.trials} == {"knn"}
    circles = load("circles")
    for learner, name in (("propagation", "logistic regression"), ("clustering", "k-means")):
        result = sweep(circles.X, circles.y, {"k": [10]}, graphs=["knn"], learner=learner)
        assert result.baseline.mean < 0.7 and f"{name} is behind" in result.verdict
    assert sweep(circles.X, None, {"k": [10]}, graphs=["knn"], n_clusters=2).baseline is None


def test_one_labelled_empty_text_does_not_decide_the_others():
    rng, words = np.random.default_rng(0), [list("abcdefgh"), list("stuvwxyz")]
    texts = [" ".join(3 * letter for letter in rng.choice(words[i % 2], 8)) for i in range(60)]
    y = np.r_[0, 1, 0, 1, -1, 1, [-1] * 54, 0, [-1] * 5]
    model = GraphClassifier().fit(pd.DataFrame({"text": texts + [""] * 6}), y)
    assert model.transduction_[:60].tolist() == [0, 1] * 30
    assert model.confidence_[61:].tolist() == [0.5] * 5
