import io

import numpy as np
import pytest

from l1core.data.dataset import DataError
from l1core.data.new_rows import read_new_rows
from l1core.data.reader import read_dataset

ROWS = "".join(f"r{i},{i + 0.5},{('007', 'B')[i % 2]},{('cat', 'dog')[i // 5]}\n" for i in range(10))
TABLE = read_dataset(f"id,size,code,class\n{ROWS}".encode(), "first.csv", features=["size", "code"])
PLAIN = read_dataset(b"cat,1.5,10.5\ndog,2.5,20.5\ncat,3.5,30.5\ndog,4.5,40.5\n", label="column 1")


def npy(values):
    file = io.BytesIO()
    np.save(file, np.array(values, dtype=float))
    return file.getvalue()


def test_one_row_is_read_as_the_first_file_was():
    new = read_new_rows(b"code;class;id;size\n007;cat;x;\n", TABLE)
    assert new.X.to_dict("list") == {"size": [5.0], "code": ["007"]}
    assert (new.ids.tolist(), new.y.tolist(), new.extras["class"].tolist()) == (["x"], [-1], ["cat"])


@pytest.mark.parametrize(
    ("content", "name"), [(b"7.5,8.5\n", "a.csv"), (b"cat,7.5,8.5\n", "a.csv"), (npy([[7.5, 8.5]]), "a.npy")]
)
def test_unnamed_columns_go_by_position(content, name):
    assert read_new_rows(content, PLAIN, name).X.tolist() == [[7.5, 8.5]]


@pytest.mark.parametrize("first", [0, 1])
def test_a_libsvm_file_need_not_use_the_same_columns(first):
    like = read_dataset(f"1 {first}:1 {first + 2}:2\n2 {first + 1}:3\n".encode(), "a.svm")
    for line in (f"1 {first + 1}:5\n", f"1 {first + 1}:5 9:1\n"):
        assert read_new_rows(line.encode(), like, "b.svm").X.toarray().tolist() == [[0, 5, 0]]


@pytest.mark.parametrize(
    ("content", "like", "options", "message"),
    [
        (b"size,kode\n1,B\n", TABLE, {}, "lacks columns that are features in first.csv: 'code'"),
        (b"size,code\n1,B\nbig,B\n", TABLE, {}, "Line 3, column 'size'"),
        (b"size,code\n,B\n", TABLE, {"missing": "refuse"}, "Line 2, column 'size'"),
        (npy([[1, 2, 3, 4]]), PLAIN, {"name": "a.npy"}, "has 4 columns"),
        (b"a,b\n1,2\n", read_dataset(b"source,target\na,b\nb,c\nc,a\n"), {}, "is a graph"),
    ],
)
def test_rows_that_do_not_fit_are_refused(content, like, options, message):
    with pytest.raises(DataError, match=message):
        read_new_rows(content, like, **options)
