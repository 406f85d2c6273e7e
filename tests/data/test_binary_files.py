import io
import struct

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from l1core.data import limits
from l1core.data.formats import READERS
from l1core.data.reader import read_dataset, read_table

X = np.array([[0.1, 0, 3, 7], [4, 0, 6, 1], [7, 0, 1e-9, 2]])
y = np.array([2, -1, 2])
FRAME = pd.DataFrame({"id": ["007", "8", "9"], "a": X[:, 0], "b": [3, 1, 2], "label": [1, None, 2]})


def saved(save, *args, **kwargs):
    file = io.BytesIO()
    save(file, *args, **kwargs)
    return file.getvalue()


@pytest.mark.parametrize(
    "name, raw",
    [
        ("a.xlsx", saved(FRAME.to_excel, index=False)),
        ("a.XLSX", saved(FRAME.to_excel, index=False, startrow=3, startcol=2)),
        ("a.parquet", saved(FRAME.to_parquet)),
        ("a.parquet", saved(FRAME.set_index("id").astype({"label": "category"}).to_parquet)),
        ("a.npy", saved(np.save, FRAME.to_records(index=False, column_dtypes={"id": "U3"}))),
    ],
    ids=["sheet", "offset sheet", "parquet", "parquet with index", "records"],
)
def test_tables_keep_ids_labels_and_numbers(name, raw):
    data = read_dataset(raw, name)
    assert data.X.tolist() == [[0.1, 3], [4, 1], [7, 2]]
    assert (data.ids.tolist(), data.classes, data.y.tolist()) == (["007", "8", "9"], ("1", "2"), [0, -1, 1])


@pytest.mark.parametrize(
    "name, raw",
    [
        ("a.npz", saved(np.savez, X=X, y=y)),
        ("a.npz", saved(np.savez, X, y)),
        ("a.npz", saved(np.savez_compressed, data=X.astype(">f8"), target=y.astype(str))),
        ("a.mat", saved(scipy.io.savemat, {"fea": X, "gnd": y[:, None].astype(float)})),
        ("a.mat", saved(scipy.io.savemat, {"X": scipy.sparse.csc_array(X), "Y": y}, do_compression=True)),
        ("a.mat", saved(scipy.io.savemat, {"X": X.T, "labels": y.astype(str).astype(object)})),
    ],
    ids=["named", "unnamed", "big-endian", "fea", "sparse", "points in columns"],
)
def test_arrays_give_every_column_and_the_labels(name, raw):
    data = read_dataset(raw, name)
    assert np.array_equal(scipy.sparse.csr_array(data.X).toarray(), X)
    assert (data.classes, data.y.tolist()) == (("-1", "2"), [1, 0, 1])


@pytest.mark.parametrize("name", ["a.npz", "a.mat", "a.mtx"])
def test_a_sparse_matrix_stays_sparse(name):
    wide = scipy.sparse.random_array((3000, 200_000), density=1e-5, format="csr", rng=0)
    save = {"a.npz": scipy.sparse.save_npz, "a.mat": scipy.io.savemat, "a.mtx": scipy.io.mmwrite}[name]
    raw = saved(save, {"X": wide} if name == "a.mat" else wide)
    data = read_dataset(raw, name)
    assert isinstance(data.X, scipy.sparse.csr_array)
    assert (wide != data.X).nnz == 0
    assert (read_dataset(raw, name, transpose=True).X != wide.T).nnz == 0


def test_gaps_in_a_sparse_matrix_are_filled_counting_its_zeros():
    raw = saved(scipy.sparse.save_npz, scipy.sparse.csr_array([[6.0, 1], [np.nan, 0], [0, 2], [0, 0]]))
    assert read_dataset(raw, "a.npz", missing="mean").X.toarray().tolist() == [[6, 1], [2, 0], [0, 2], [0, 0]]
    assert read_dataset(raw, "a.npz", features=["X2"]).X.toarray().tolist() == [[1], [0], [2], [0]]
    with pytest.raises(ValueError, match="Line 2, column 'X1'"):
        read_dataset(raw, "a.npz", missing="refuse")


def test_labels_may_be_one_column_a_class():
    data = read_dataset(saved(np.savez, X=X, y=[[0, 1], [0, 0], [1, 0]]), "a.npz")
    assert data.y.tolist() == [1, -1, 0]


def test_a_matlab_string_does_not_hide_the_matrix():
    def element(kind, content):
        return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)

    flags, names = (
        element(6, struct.pack("<II", 17, 0)),
        (element(1, name) for name in (b"note", b"MCOS", b"string")),
    )
    raw = saved(scipy.io.savemat, {"X": X}) + element(14, flags + b"".join(names) + element(14, b""))
    data = read_dataset(raw, "a.mat")
    assert np.array_equal(data.X, X)
    assert "a string" in " ".join(data.notes)


@pytest.mark.parametrize("name", ["a.parquet", "a.json", "a.jsonl"])
def test_a_column_of_lists_is_the_block_of_features(name):
    frame = FRAME[["id", "label"]].assign(year=[2001, 1999, 2020], embedding=X.tolist())
    records = frame.to_json(orient="records", lines=name == "a.jsonl").encode()
    data = read_dataset(saved(frame.to_parquet) if name == "a.parquet" else records, name)
    assert np.array_equal(data.X, X)
    assert (data.ids.tolist(), data.y.tolist()) == (["007", "8", "9"], [0, -1, 1])
    assert data.extras.to_dict("list") == {"year": ["2001", "1999", "2020"]}


def test_lists_of_unequal_length_are_refused():
    with pytest.raises(ValueError, match="row 2 has 1 numbers where those before have 2"):
        read_dataset(saved(pd.DataFrame({"v": [[1.5, 2], [3.5]]}).to_parquet), "a.parquet")


def test_a_shuffled_parquet_index_is_the_id():
    data = read_dataset(
        saved(pd.DataFrame(X[:, :1], index=[40, 7, 19], columns=["a"]).to_parquet), "a.parquet"
    )
    assert (data.ids.tolist(), data.features) == (["40", "7", "19"], ("a",))


def test_image_shape_comes_from_the_array_or_the_file():
    stack = read_dataset(saved(np.save, X.reshape(3, 2, 2)), "a.npy")
    assert np.array_equal(stack.X, X)
    assert stack.image_shape == (2, 2)
    assert read_dataset(saved(np.savez, X=X, image_shape=[1, 4]), "a.npz").image_shape == (1, 4)


def test_other_sheets_and_arrays_are_named_and_can_be_chosen():
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    for title, rows in {"small": [[5], [3]], "large": X.tolist()}.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for name, raw in {"a.xlsx": saved(book.save), "a.npz": saved(np.savez, small=[5, 3], large=X)}.items():
        table = read_table(raw, name)
        assert table.settings.part == "large"
        assert "'small'" in " ".join(table.notes)
        assert read_dataset(raw, name, part="small").X.tolist() == [[5], [3]]
        with pytest.raises(ValueError, match="called 'other'"):
            read_table(raw, name, part="other")


def test_pickled_arrays_are_never_loaded():
    with pytest.raises(ValueError, match="Python objects"):
        read_table(saved(np.save, X.astype(object)), "a.npy")
    data = read_dataset(saved(np.savez, X=X, y=y.astype(object)), "a.npz")
    assert data.classes == ()
    assert "'y'" in " ".join(data.notes)


@pytest.mark.parametrize("suffix", READERS)
@pytest.mark.parametrize(
    "raw", [b"", bytes(range(256)), saved(np.savez, X=X)[:100]], ids=["empty", "junk", "cut"]
)
def test_a_damaged_file_gets_a_message(suffix, raw):
    with pytest.raises(ValueError, match=r"damaged|no data|not text"):
        read_table(raw, f"a{suffix}")


def test_small_files_that_would_fill_the_memory_are_refused(monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD100000"] = 1
    sparse = scipy.sparse.coo_array((3_000_000, 5))
    files = {
        "a.xlsx": saved(book.save),
        "a.mat": saved(scipy.io.savemat, {"X": sparse}),
        "a.npz": saved(scipy.sparse.save_npz, sparse),
    }
    for name, raw in files.items():
        with pytest.raises(ValueError, match="limit"):
            read_table(raw, name)
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    with pytest.raises(ValueError, match="Unpacked"):
        read_table(saved(np.savez_compressed, X=np.zeros((100, 100))), "a.npz")
