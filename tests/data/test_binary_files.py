import io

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
    assert np.array_equal(data.X, X)
    assert (data.classes, data.y.tolist()) == (("-1", "2"), [1, 0, 1])


def test_a_sparse_npz_is_read():
    assert np.array_equal(read_dataset(saved(scipy.sparse.save_npz, scipy.sparse.csr_array(X)), "a.npz").X, X)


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
    sparse = scipy.sparse.csc_array((50_000, 50_000))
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
