"""Tables, counts and text on their way to points."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits, load_wine
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import minmax_scale, normalize, scale

from l1core.data.arrays import as_dense
from l1core.data.catalogue import add_noise
from l1core.data.compaction import compact
from l1core.data.preparation import fit_preparation
from l1core.data.projection import project
from tests.tables import counts, customers, texts


def treatments(preparation):
    return {column.name: column.treatment for column in preparation.columns}


def test_each_column_is_treated_as_what_it_holds():
    table = customers()[0].assign(
        code=[f"c{row}" for row in range(240)],
        review=texts(240)[0],
        blank=None,
        typed=lambda rows: rows.age.astype(str).mask(rows.index == 3, "?"),
        seen=pd.date_range("2020-01-01", periods=240, tz="UTC"),
        level=pd.Categorical(np.arange(240) % 3),
        flag=np.arange(240) % 2,
    )
    preparation, points = fit_preparation(table)
    assert treatments(preparation) == {
        **dict.fromkeys(["age", "income", "typed", "seen"], "scaled"),
        **dict.fromkeys(["town", "member", "level"], "category"),
        **{"review": "text", "code": "ignored", "blank": "ignored", "flag": "as is"},
    }
    assert np.isfinite(as_dense(points)).all()
    assert [part in " ".join(preparation.notes) for part in ("1 missing number", "'code'", "'blank'")] == [
        True
    ] * 3


def test_the_user_overrules_a_treatment_by_name_or_position():
    table = customers()[0]
    preparation, points = fit_preparation(table, columns={"town": "ignored", 0: "as is", "member": "scaled"})
    assert treatments(preparation) == {
        "age": "as is",
        "income": "scaled",
        "town": "ignored",
        "member": "scaled",
    }
    np.testing.assert_array_equal(points[:, 0], table.age)
    codes = np.array([[1.0], [2], [9], [1]])
    np.testing.assert_allclose(pdist(fit_preparation(codes, columns={0: "category"})[1]), [1, 1, 0, 1, 1, 1])


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"height": "scaled"}, "no column 'height'"),
        ({"age": "log"}, "treatment of column 'age'"),
        ({"town": "scaled"}, "'town' holds no numbers"),
        (dict.fromkeys(range(4), "ignored"), "No column is left"),
    ],
)
def test_a_treatment_that_cannot_be_is_refused(columns, cause):
    with pytest.raises(ValueError, match=cause):
        fit_preparation(customers()[0], columns=columns)


@pytest.mark.parametrize(("cell", "cause"), [(np.inf, "infinite"), (1j, "complex"), ([1, 2], "one number")])
def test_a_cell_that_is_no_value_is_refused(cell, cause):
    with pytest.raises(ValueError, match=cause):
        fit_preparation(pd.DataFrame({"x": [1.0, 2.0, cell]}))


def test_new_rows_are_matched_by_name_after_pickling():
    table = customers()[0].assign(review=texts(240)[0])
    table.loc[::7, ["age", "town", "review"]] = None
    preparation, points = fit_preparation(table)
    preparation = pickle.loads(pickle.dumps(preparation))
    new = table.iloc[[14, 5, 7], ::-1].assign(extra="x")
    np.testing.assert_allclose(as_dense(preparation(new)), as_dense(points)[[14, 5, 7]])
    np.testing.assert_array_equal(
        as_dense(preparation(new.assign(town="Unseen"))), as_dense(preparation(new.assign(town=None)))
    )
    with pytest.raises(ValueError, match=r"lack columns.*'income'"):
        preparation(table.drop(columns="income"))


@pytest.mark.parametrize(
    ("method", "reference"), [("zscore", scale), ("range", minmax_scale), ("none", np.array)]
)
@pytest.mark.parametrize("container", [np.array, sparse.csr_array, pd.DataFrame])
def test_the_textbook_scalings_are_scikit_learns(method, reference, container):
    X = load_digits().data[:200]
    np.testing.assert_allclose(fit_preparation(container(X), method)[1], reference(X), atol=1e-12)


@pytest.mark.parametrize("wild", [1, 12])
def test_wild_cells_sway_neither_the_choice_nor_the_scale(wild):
    alike = np.random.default_rng(0).normal(size=(150, 3))
    for X, method in [(alike, "none"), (alike * [1, 100, 1000], "robust")]:
        spoiled = X.copy()
        spoiled[:wild, 0] = 9999
        (_, clean), (preparation, points) = fit_preparation(X), fit_preparation(spoiled)
        assert preparation.scale == method
        np.testing.assert_allclose(points[wild:].std(axis=0), clean[wild:].std(axis=0), rtol=0.15)


@pytest.mark.parametrize("width", [4, 16, 31, 32, 33, 200])
@pytest.mark.parametrize(("ratio", "method"), [(3, "none"), (8, "robust")])
def test_the_choice_of_scaling_has_no_cliff_in_the_width(width, ratio, method):
    X = np.random.default_rng(0).uniform(size=(200, width))
    X[:, 0] *= ratio
    assert fit_preparation(X)[0].scale == method


def test_the_robust_scaling_keeps_order_and_can_be_undone():
    X = load_wine().data
    preparation, points = fit_preparation(X)
    np.testing.assert_array_equal(points.argsort(axis=0, kind="stable"), X.argsort(axis=0, kind="stable"))
    np.testing.assert_allclose(np.ptp(points, axis=0), 2)
    np.testing.assert_allclose(preparation.scaling.inverse(points), X)


def test_a_gap_is_filled_from_similar_rows():
    X = np.repeat([[0.0, 0, 0], [9, 9, 9]], [60, 20], axis=0) + np.random.default_rng(0).normal(
        0, 0.1, (80, 3)
    )
    X[[0, 79], 1] = np.nan
    np.testing.assert_allclose(fit_preparation(X)[1][[0, 79], 1], [0, 9], atol=0.2)
    assert np.isnan(X).sum() == 2


@pytest.mark.parametrize("container", [np.array, sparse.csc_array, sparse.coo_matrix, pd.DataFrame])
def test_counts_become_sparse_unit_rows_of_tf_idf(container):
    X = counts()[0].toarray()
    preparation, points = fit_preparation(container(X))
    assert (preparation.scale, preparation.metric, sparse.issparse(points)) == ("tfidf", "cosine", True)
    idf = np.log((1 + len(X)) / np.maximum((X > 0).sum(axis=0), 1))
    np.testing.assert_allclose(points.toarray(), normalize((X > 0) * (1 + np.log(np.maximum(X, 1))) * idf))


def test_text_is_the_counts_of_its_shared_words():
    documents = [*texts()[0], "Once ONLY, w1!", ""]
    words = CountVectorizer(min_df=2).fit_transform(documents)
    preparation, points = fit_preparation(pd.DataFrame({"text": documents}))
    assert preparation.metric == "cosine"
    np.testing.assert_allclose(as_dense(points), as_dense(fit_preparation(words, "tfidf")[1]))


def test_pixels_and_tables_with_many_zeros_are_not_counts():
    rng = np.random.default_rng(0)
    pixels = np.pad(load_digits().data, ((0, 0), (0, 64)))
    dummies = np.column_stack([rng.integers(18, 90, 300), *(np.eye(20)[rng.integers(20, size=(6, 300))])])
    symptoms = rng.random((300, 8)) < 0.2
    found = [fit_preparation(X)[0] for X in (pixels, dummies, sparse.csr_array(dummies), symptoms)]
    assert [(each.scale, each.metric) for each in found] == [
        ("none", "euclidean"),
        ("robust", "euclidean"),
        ("robust", "euclidean"),
        ("none", "euclidean"),
    ]
    np.testing.assert_allclose(pdist(found[1](dummies)), pdist(found[2](dummies).toarray()))


def test_a_table_that_is_mostly_gaps_is_still_a_table():
    rng = np.random.default_rng(0)
    X = np.where(rng.random((200, 30)) < 0.7, np.nan, rng.normal(size=(200, 30)) * np.geomspace(1, 1e4, 30))
    preparation = fit_preparation(X)[0]
    assert (preparation.scale, preparation.metric) == ("robust", "euclidean")


def test_the_cosine_is_chosen_only_where_lengths_hide_directions():
    rng = np.random.default_rng(0)
    noise, y = rng.normal(size=(600, 100)), np.arange(600) % 3
    embeddings = (rng.normal(size=(3, 100))[y] + 2 * noise) * rng.lognormal(0, 0.5, (600, 1))
    along_a_ray, shells = noise + 0.5 * y[:, None], noise * (1 + y[:, None])
    metrics = [fit_preparation(X)[0].metric for X in (embeddings, along_a_ray, shells)]
    assert metrics == ["cosine", "euclidean", "euclidean"]


def test_compaction_keeps_distances_and_correlations(monkeypatch):
    monkeypatch.setattr("l1core.data.compaction.FEW_CELLS", 0)
    X = counts(60)[0].toarray()
    X[1], X[2], X[3] = X[0], 0, X[4] + X[5]
    compaction, points = compact(sparse.csr_matrix(X[:50]))
    assert points.shape[1] <= 52
    np.testing.assert_array_equal(points[0], points[1])
    both = np.vstack([points, compaction(X[50:])])
    np.testing.assert_allclose(both @ points.T, X @ X[:50].T, atol=1e-9)
    centred, reference = (rows - rows.mean(axis=1, keepdims=True) for rows in (both, X))
    np.testing.assert_allclose(centred @ centred[:50].T, reference @ reference[:50].T, atol=1e-9)
    np.testing.assert_allclose((both**2).sum(axis=1), (X**2).sum(axis=1), atol=1e-9)


def test_sparse_points_are_projected_as_dense_ones_are():
    X = counts()[0]
    np.testing.assert_allclose(pdist(project(X)), pdist(project(X.toarray())), atol=0.05)
    assert project(X[:70], "tsne").shape == (70, 2)


def test_noise_goes_to_numbers_only():
    table = customers()[0]
    table.loc[0, "age"] = np.nan
    noisy = add_noise(table, 0.5)
    pd.testing.assert_frame_equal(noisy[["town", "member"]], table[["town", "member"]])
    assert (noisy.age - table.age).std() == pytest.approx(0.5 * table.age.std(), rel=0.15)
    assert noisy.age.isna().sum() == 1
    with pytest.raises(ValueError, match="only to dense data"):
        add_noise(counts()[0], 0.5)
