"""ARFF, LIBSVM, word vectors with their metadata, and single-cell data."""

import gzip
import io
import sys

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from sklearn.datasets import dump_svmlight_file

from l1core.data.reader import read_dataset

X = np.array([[0.5, 0, 3], [0, 0, 1.25], [7, 2, 0], [0, 4, 1]])
VECTORS = "".join("\t".join(map(str, row)) + "\n" for row in X).encode()
CELLS, GENES = ["c1", "c2", "c3", "c4"], ["TP53", "MYC", "CD4"]


def test_arff():
    data = read_dataset(
        b"% About\n@RELATION r\n@ATTRIBUTE 'leaf size' REAL\n@attribute code {1,2}\n@attribute note string\n"
        b"@attribute kind{'a, b',c}\n@DATA\n1.5,1,'it\\'s a long, dry leaf','a, b'\n% remark\n"
        b"?, 2, \"one more of the same\", c\n2.5,1,'50% of it is gone',? % why\n4,2,?,c,{3}\n"
    )
    assert data.X["leaf size"].tolist() == [1.5, 2.5, 2.5, 4]
    assert data.X["code"].cat.categories.tolist() == ["1", "2"]
    assert data.X["note"].tolist()[:3] == [
        "it's a long, dry leaf",
        "one more of the same",
        "50% of it is gone",
    ]
    assert (data.classes, data.y.tolist()) == (("a, b", "c"), [0, 1, -1, 1])


def test_keel_names_its_output():
    head = (
        "@relation r\n@attribute A integer [0, 9]\n@attribute B real[0.0,9.0]\n@inputs B\n@outputs A\n@data\n"
    )
    data = read_dataset(f"{head}7, 1.5\n9, <null>\n7, 2.5\n".encode(), "r.dat")
    assert (data.X.tolist(), data.y.tolist()) == ([[1.5], [2], [2.5]], [0, 1, 0])
    with pytest.raises(ValueError, match="Line 8 has 1 value for 2 attributes"):
        read_dataset(f"{head}7, 1.5\n9\n".encode())


def test_sparse_arff_leaves_out_zeros_and_the_first_class():
    head = "@relation r\n" + "".join(f"@attribute {name} numeric\n" for name in "abc")
    rows = "{0 0.5, 2 3}\n{2 1.25,3 yes}\n{0 7,1 2}\n{1 4, 2 1, 3 yes}\n"
    data = read_dataset(f"{head}@attribute liked {{no,yes}}\n@data\n{rows}".encode())
    assert np.array_equal(data.X.toarray(), X)
    assert (data.classes, data.y.tolist()) == (("no", "yes"), [0, 1, 0, 1])


@pytest.mark.parametrize("options", [{"zero_based": True}, {"zero_based": False, "comment": "By hand"}])
def test_libsvm_is_known_without_a_suffix(options):
    dump_svmlight_file(X, [1, -1, -1, 1], file := io.BytesIO(), **options)
    data = read_dataset(file.getvalue(), "a1a")
    assert np.array_equal(data.X.toarray(), X)
    assert (data.classes, data.y.tolist()) == (("-1", "1"), [1, 0, 0, 1])


def test_a_huge_index_is_refused():
    with pytest.raises(ValueError, match="limit"):
        read_dataset(b"1 2000000000:1\n0 1:1\n")


@pytest.mark.parametrize(
    "head, size", [("5 2\n", 2), ("5 25\n", 25), ("", 25)], ids=["small", "word2vec", "glove"]
)
def test_a_word_may_be_any_sign(head, size):
    words, vectors = ["the", '"', "#", "007", ","], np.random.default_rng(0).normal(size=(5, size))
    lines = (
        " ".join([word, *map(repr, row), "\n"]) for word, row in zip(words, vectors.tolist(), strict=True)
    )
    data = read_dataset((head + "".join(lines)).encode(), "vectors.txt")
    assert data.ids.tolist() == words
    assert np.array_equal(data.X, vectors)


def test_metadata_is_matched_to_vectors_by_position():
    data = read_dataset(
        VECTORS, metadata=b"word\tkind\tfrequency\nfig\tfruit\t31\nsaw\t\t7\naxe\ttool\t12\nyew\t\t90\n"
    )
    assert np.array_equal(data.X, X)
    assert (data.id_name, data.ids.tolist(), data.y.tolist()) == (
        "word",
        ["fig", "saw", "axe", "yew"],
        [0, -1, 1, -1],
    )
    assert data.extras.to_dict("list") == {"frequency": ["31", "7", "12", "90"]}
    with pytest.raises(ValueError, match=r"4 rows but m\.tsv has 3"):
        read_dataset(VECTORS, metadata=b"word\tkind\nfig\ta\nsaw\tb\naxe\tb\n", metadata_name="m.tsv")


def test_one_column_of_metadata_needs_no_header():
    assert read_dataset(VECTORS, metadata=b"fig\nold saw\naxe\nyew\n").ids.tolist() == [
        "fig",
        "old saw",
        "axe",
        "yew",
    ]
    assert read_dataset(VECTORS, metadata=b"7\n3\n3\n7\n").y.tolist() == [1, 0, 0, 1]
    assert read_dataset(VECTORS, metadata=b"label\n\nb\na\n\n").y.tolist() == [-1, 1, 0, -1]
    np.save(file := io.BytesIO(), np.array(["b", "a", "a", "b"]))
    assert read_dataset(VECTORS, metadata=file.getvalue(), metadata_name="y.npy").y.tolist() == [1, 0, 0, 1]


def test_metadata_is_matched_by_name_where_rows_have_names():
    data = read_dataset(b"id,a\np,1.5\nq,2\nr,7\n", metadata=b"id,class\nr,x\np,y\n")
    assert data.y.tolist() == [1, -1, 0]


def sparse_group(group, matrix):
    for name in ("data", "indices", "indptr"):
        group[name] = getattr(matrix, name)
    return group


def test_h5ad(monkeypatch):
    with h5py.File(raw := io.BytesIO(), "w") as file:
        group = sparse_group(file.create_group("X"), scipy.sparse.csr_array(X))
        group.attrs.update({"encoding-type": "csr_matrix", "shape": X.shape})
        file["obs/_index"], file["var/_index"], file["obsm/X_pca"] = CELLS, GENES, X[:, :2]
        file["obs/cell_type/categories"], file["obs/cell_type/codes"] = ["B", "T"], [1, -1, 0, 1]
        file["obs/batch"] = [0, 0, 1, 1]
        file["obs"].attrs.update({"_index": "_index", "column-order": ["cell_type", "batch"]})
        file["var"].attrs.update({"_index": "_index", "column-order": []})
    data = read_dataset(raw.getvalue(), "a.h5ad")
    assert np.array_equal(data.X.toarray(), X)
    assert (data.ids.tolist(), data.features, data.y.tolist()) == (CELLS, tuple(GENES), [1, -1, 0, 1])
    assert np.array_equal(read_dataset(raw.getvalue(), "a.h5ad", part="obsm/X_pca").X, X[:, :2])
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(ValueError, match=r"l1core\[h5ad\]"):
        read_dataset(raw.getvalue(), "a.h5ad")


def test_cell_ranger_ships_genes_by_cells(tmp_path):
    scipy.io.mmwrite(matrix := io.BytesIO(), scipy.sparse.coo_array(X.T))
    features = "".join(f"ENSG{j}\t{gene}\tGene Expression\n" for j, gene in enumerate(GENES))
    files = {
        "matrix.mtx": matrix.getvalue(),
        "barcodes.tsv": "\n".join(CELLS).encode(),
        "features.tsv": features.encode(),
    }
    for name, content in files.items():
        (tmp_path / f"{name}.gz").write_bytes(gzip.compress(content))
    with h5py.File(raw := io.BytesIO(), "w") as file:
        group = sparse_group(file.create_group("matrix"), scipy.sparse.csc_array(X.T))
        group["shape"], group["barcodes"], group["features/name"] = X.T.shape, CELLS, GENES
    for data in (read_dataset(tmp_path), read_dataset(raw.getvalue(), "a.h5")):
        assert np.array_equal(data.X.toarray(), X)
        assert (data.ids.tolist(), data.features) == (CELLS, tuple(GENES))
