import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import datasets, metrics

from l1core import Graph, SpectralClustering
from l1core.learn.clusters import find_clusters
from l1core.learn.descriptions import describe_clusters
from l1core.learn.kmeans_baseline import kmeans_baseline
from l1core.learn.spectral import spectral_clustering

GROUP = np.arange(180) % 3
TOPICS = [
    ["goal", "match", "team", "score"],
    ["flour", "oven", "sugar", "bake"],
    ["star", "moon", "orbit", "sky"],
]


def animals(seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "mass": rng.normal(np.array([3000, 3000, 6000])[GROUP], 200),
            "bill": rng.normal(np.array([30, 50, 50])[GROUP], 2),
            "noise": rng.normal(size=180),
            "island": np.array(["Dream", "Biscoe", "Torgersen"])[GROUP],
        }
    )


def texts(seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({"note": [" ".join(rng.choice([*TOPICS[g], "the", "a"], 9)) for g in GROUP]})


def with_idle_categories():
    """Three blobs in unlike units, and two categories that have nothing to do with them."""
    rng = np.random.default_rng(0)
    X, y = datasets.make_blobs(600, centers=3 * np.eye(3), random_state=0)
    table = pd.DataFrame(X * [1, 10, 100], columns=list("abc"))
    return table.assign(**{name: rng.choice(list("xy"), 600) for name in "fg"}), y


def test_idle_categories_do_not_take_the_clusters():
    table, y = with_idle_categories()
    model = SpectralClustering(3).fit(table)
    assert metrics.adjusted_rand_score(y, spectral_clustering(model.graph_, 3).labels) < 0.1
    assert metrics.adjusted_rand_score(y, model.labels_) > 0.85
    assert model.result_.assignment == "points" and "k-means" in model.notes_[-1] and model.labels_[0] == 0
    assert (
        metrics.adjusted_rand_score(SpectralClustering(3).fit_predict(table[::-1])[::-1], model.labels_) == 1
    )


def test_a_far_row_does_not_win_a_cluster_for_k_means():
    table = pd.DataFrame(
        {"age": [23, 25, 24, 61, 58, 64], "pay": [21, 24, 22, 58, 9500, 61], "town": list("aabccd")}
    )
    assert SpectralClustering(2).fit_predict(table).tolist() == [0, 0, 0, 1, 1, 1]


def test_a_graph_that_is_asked_for_decides_alone():
    model = SpectralClustering(3, "knn").fit(with_idle_categories()[0])
    assert np.array_equal(model.labels_, spectral_clustering(model.graph_, 3).labels)


def test_curved_clusters_in_unlike_units_stay_whole():
    X, y = datasets.make_moons(400, noise=0.05, random_state=0)
    model = SpectralClustering().fit(X * [1, 1000])
    assert metrics.adjusted_rand_score(y, model.labels_) == 1
    assert metrics.adjusted_rand_score(y, kmeans_baseline(model.graph_.points, 2)) < 0.6


def test_a_split_by_sign_has_two_clusters():
    assert SpectralClustering(assign="sign").fit(datasets.load_wine().data).n_clusters_ == 2


@pytest.mark.parametrize("count", ["many", None, 2.5, 0])
def test_a_wrong_count_is_refused(count):
    with pytest.raises(ValueError, match="n_clusters is"):
        find_clusters(np.ones((4, 4)), count)


def test_new_points_get_the_cluster_of_their_neighbours():
    X = np.r_[0:10, 100:110][:, None]
    assert SpectralClustering(2).fit(X).predict([[4.5], [104.5]]).tolist() == [0, 1]
    assert SpectralClustering(2, "epsilon").fit(X).predict([[104.5], [1e4]]).tolist() == [1, -1]
    cliques = np.kron(np.eye(2), np.ones((3, 3)))
    links = [[0, 0, 1, 0, 1, 1], [0] * 6]
    assert SpectralClustering(2, "precomputed").fit(cliques).predict(links).tolist() == [1, -1]


@pytest.mark.parametrize("make", [animals, texts])
def test_new_rows_are_matched_by_column_name(make):
    model = pickle.loads(pickle.dumps(SpectralClustering(3).fit(make())))
    new = make(1).assign(other=1).iloc[:, ::-1]
    assert np.array_equal(model.predict(new), GROUP)
    with pytest.raises(ValueError, match="lack columns"):
        model.predict(new[["other"]])


@pytest.mark.parametrize("graph", ["knn", "l1"])
def test_the_fitted_rows_are_predicted_as_they_were_clustered(graph):
    X = np.random.default_rng(0).normal(size=(200, 6))
    model = SpectralClustering(5, graph).fit(X)
    assert np.array_equal(model.predict(X), model.labels_)


def test_traits_are_the_columns_that_differ_in_their_own_units():
    table = animals()
    table.loc[::7, "mass"] = np.nan
    model = SpectralClustering(3).fit(table)
    found = pickle.loads(pickle.dumps(model.describe(table.iloc[:, ::-1])))
    inside = pd.Series(model.labels_ == 2)
    traits = {trait.column: trait for trait in found.clusters[2].traits}
    assert traits.keys() == {"mass", "bill", "island"} and found.clusters[2].size == inside.sum()
    mass = table["mass"]
    assert traits["mass"][3:] == pytest.approx((mass[inside].mean(), mass[~inside].mean(), mass.corr(inside)))
    assert str(traits["island"]).startswith("island = Torgersen (100% against 0%")
    assert "low bill" in str(found) and found.lone_column is None and not found.warning


@pytest.mark.parametrize("unit", [1, 1e-170, 1e150])
def test_neither_the_unit_nor_a_wild_value_hides_a_trait(unit):
    X = animals()[["bill", "noise"]].to_numpy().copy()
    X[1, 0] = 99_999
    (trait,) = describe_clusters(Graph(np.ones((180, 180))), GROUP, X * unit).clusters[0].traits
    assert trait.column == 0 and trait.inside / unit == pytest.approx(X[GROUP == 0, 0].mean())


def test_texts_and_counts_are_described_by_their_words():
    table, words = texts(), [*np.ravel(TOPICS), "the", "a"]
    counts = sparse.csr_matrix([[note.split().count(word) for word in words] for note in table["note"]])
    for X, names in [(table, None), (counts, words)]:
        found = describe_clusters(
            SpectralClustering(3, scale="tfidf").fit(X).graph_, GROUP, X, names=names, traits=4
        )
        assert [{trait.value for trait in one.traits} for one in found.clusters] == list(map(set, TOPICS))


def test_dates_and_close_numbers_are_written_to_be_told_apart():
    late = np.arange(40) // 20
    table = pd.DataFrame(
        {"when": pd.to_datetime(np.where(late, "2021-03-01", "2020-01-05")), "year": 2007 + late}
    )
    found = describe_clusters(np.ones((40, 40)), late, table.assign(fine=1e6 + late / 1000, flat=0.1))
    assert set(map(str, found.clusters[1].traits)) == {
        "late when (2021-03-01 against 2020-01-05)",
        "high year (2008 against 2007)",
        "high fine (1,000,000.001 against 1,000,000)",
    }


@pytest.mark.parametrize(
    "year", [2007 + GROUP, np.array(["old", "mid", "new"])[GROUP], GROUP + np.linspace(0, 1, 180)]
)
def test_a_column_that_alone_explains_the_split_is_named(year):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(180, 3)), columns=list("abc")).assign(
        year=year
    )
    found = describe_clusters(np.ones((180, 180)), GROUP, table)
    assert found.lone_column == "year" and "'year' alone" in found.text()
    assert (
        describe_clusters(np.ones((180, 180)), GROUP, table.assign(a=table["a"] + 4 * GROUP)).lone_column
        is None
    )
    assert describe_clusters(np.ones((180, 180)), np.arange(180) % 2, table).lone_column is None


def test_images_have_a_mean_and_typical_rows():
    X, y = datasets.load_digits(n_class=3, return_X_y=True)
    found = describe_clusters(Graph(sparse.eye(len(y)), X), y, X, image_shape=(8, 8)).clusters[2]
    mean, rows = X[y == 2].mean(axis=0), np.flatnonzero(y == 2)
    assert found.mean_image == pytest.approx(mean.reshape(8, 8)) and not found.traits
    assert np.array_equal(found.typical, rows[np.argsort(np.linalg.norm(X[rows] - mean, axis=1))[:5]])


def test_a_graph_without_points_has_only_typical_nodes():
    star = np.zeros((4, 4))
    star[2], star[:, 2] = 1, 1
    A = np.kron(np.eye(2), star)
    found = SpectralClustering(2, "precomputed").fit(A).describe(A)
    assert [(one.typical[0], one.traits) for one in found.clusters] == [(2, ()), (6, ())]
    assert "most typical: c, a, b, d" in found.text(list("abcdefgh"))


def test_one_cluster_has_no_traits():
    found = describe_clusters(np.ones((180, 180)), 0 * GROUP, animals())
    assert [one.traits for one in found.clusters] == [()] and found.lone_column is None


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (GROUP[:5], {}, "each of the 180 nodes"),
        (GROUP, {"X": np.ones((5, 2))}, "5 rows"),
        (GROUP, {"X": np.ones((180, 2)), "names": ["a"]}, "1 name for 2 columns"),
        (GROUP, {"X": np.ones((180, 2)), "image_shape": (2, 2)}, "not images"),
    ],
)
def test_what_does_not_fit_the_graph_is_refused(labels, options, message):
    with pytest.raises(ValueError, match=message):
        describe_clusters(np.ones((180, 180)), labels, **options)


@pytest.mark.parametrize("n_clusters", [2, "auto"])
def test_isolated_pairs_do_not_take_the_clusters_of_a_small_graph(n_clusters):
    sides = np.arange(60) // 30
    joined = np.random.default_rng(0).random((60, 60)) < np.where(sides[:, None] == sides, 0.3, 0.01)
    A = sparse.block_diag([np.triu(joined, 1), *[[[0, 1], [0, 0]]] * 4]) * 1.0
    labels = SpectralClustering(n_clusters, "precomputed").fit(A + A.T).labels_
    assert (metrics.adjusted_rand_score(sides, labels[:60]), labels.max()) == (1, 1)
