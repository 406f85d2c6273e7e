import numpy as np
import pytest

from l1core.data import limits
from l1core.data.export import class_names
from l1core.data.reader import read_dataset, read_table
from l1core.data.roles import default_roles

CLEAN = "id,a,b,kind\n007,1.5,2000.25,café\n008,-3.25,4,\n010,0.5,6,café\n011,2,8.5,dog\n"
X = [[1.5, 2000.25], [-3.25, 4], [0.5, 6], [2, 8.5]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "decimal commas": GERMAN.encode(),
    "thousands points": GERMAN.replace("2000", "2.000").encode(),
    "thousands commas": CLEAN.replace("2000.25", '"2,000.25"').encode(),
    "blank rows": CLEAN.replace("\n", "\n\n,,,\n  \n").encode(),
    "title": f"Survey, 2020\n\n{GERMAN}".encode(),
    "padded title": f"Survey,,,\n{CLEAN}".encode(),
    "comment": f"# By day, by site, by hand\n{CLEAN}".encode(),
    "remark": f"{CLEAN}\nSource: a survey\n".encode(),
    "spaces": CLEAN.replace(",", " , ").encode(),
    "trailing separators": CLEAN.replace("\n", ",\n").encode(),
    "NA label": CLEAN.replace("4,\n", "4,NA\n").encode(),
    "typeset minus": CLEAN.replace("-", "−").encode(),
}


def read(text, **options):
    return read_dataset(text.encode(), **options)


def notes(data):
    return " ".join(data.notes)


@pytest.mark.parametrize("raw", SAVED.values(), ids=SAVED)
def test_files_as_people_save_them_equal_the_clean_one(raw):
    data = read_dataset(raw, label="kind")
    assert data.X.tolist() == X
    assert data.features == ("a", "b")
    assert data.ids.tolist() == ["007", "008", "010", "011"]
    assert class_names(data.classes, data.y).tolist() == ["café", "", "café", "dog"]


@pytest.mark.parametrize("raw", SAVED.values(), ids=SAVED)
def test_reported_settings_read_the_same_table(raw):
    table = read_table(raw)
    assert read_table(raw, **vars(table.settings)).cells.equals(table.cells)


@pytest.mark.parametrize("separator, decimal", [(",", "."), (";", ","), ("\t", ","), ("  ", "."), ("|", ".")])
@pytest.mark.parametrize("header", [[], ["0", "1", "2"], ["a", "b", "c"]])
def test_numbers_survive_exactly_with_or_without_a_header(separator, decimal, header):
    values = np.random.default_rng(0).normal(size=(30, 3)) * (1, 1e-9, 1e6)
    rows = [header, *([repr(v).replace(".", decimal) for v in row] for row in values.tolist())]
    assert np.array_equal(read("\n".join(map(separator.join, rows))).X, values)


def test_a_header_of_numbers_is_known_by_its_label():
    assert read("400,410,class\n1.5,2,a\n3,4,b\n").features == ("400", "410")
    assert read("land,2019,2020\nA,1.5,2\nB,3,4\n").features == ("2019", "2020")
    assert len(read("0,1\n5,2\n3,4\n").X) == 3
    assert len(read("400,410\n1.5,2\n3,4\n", header=True).X) == 2


@pytest.mark.parametrize(
    "text, message",
    [
        ("a,b\n1,2\n3,oops\n5,6\n", "Line 3, column 'b': 'oops'"),
        ("a,b\n1,2\n\n3,inf\n5,6\n", "Line 4, column 'b': 'inf'"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "Line 3 has 2 cells where others have 3"),
        ("a;b\n1;2\n4;5;6\n6;7\n", "Line 3 has 3 cells where others have 2"),
        ("a\tb\n5\t1,234\n7\t2,500\n", "Line 2, column 'b': the comma in '1,234'"),
        ("a;b\n1.5;2,5\n2.5;3,5\n4.5;6\n", "Line 2, column 'b': '2,5'"),
        ('a,b\n1,2\n"3,4\n5,6\n', "Line 3 has a quotation mark"),
        ("a,b\n", "no rows"),
        ("", "no data"),
        ("a,b\nx,y\nz,w\n", "No column of numbers"),
    ],
)
def test_doubtful_input_is_refused_with_its_place(text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_settings_overrule_the_reader():
    text = "a\tb\n5\t1,234\n7\t2,500\n"
    assert read(text, decimal=",").X[:, 1].tolist() == [1.234, 2.5]
    assert read(text, decimal=".").X[:, 1].tolist() == [1234, 2500]
    assert read("x:y\nu:v\n5:2\n3:4\n", separator=":", skip=1).features == ("u", "v")
    assert read_dataset("a,label\n5,кот\n3,\n".encode("cp1251"), encoding="cp1251").classes == ("кот",)


@pytest.mark.parametrize(
    "bad", [{"encoding": "nope"}, {"encoding": "ascii"}, {"separator": ";;"}, {"skip": 9}]
)
def test_bad_settings_are_named(bad):
    with pytest.raises(ValueError, match=r"encoding|separator|after line 9"):
        read(CLEAN, **bad)


def test_labels_stay_as_typed_and_minus_one_is_a_class():
    data = read("v,label\n5,10\n3,-1\n4,\n7,02\n8,None\n")
    assert data.classes == ("-1", "02", "10", "None")
    assert data.y.tolist() == [2, 0, -1, 1, 3]


def test_every_column_gets_a_role_or_a_reason():
    text = ",PatientId,v,v,same,remark,true_label,guess\n" + "".join(
        f"{i},{90 - i},{i * i},{i / 3},7,r{i},{i % 2},{'ab'[i % 2]}\n" for i in range(6)
    )
    roles = default_roles(read_table(text.encode()))
    assert (roles.label, roles.id, roles.features) == ("true_label", "PatientId", ("v", "v (2)"))
    assert roles.aside == {"column 1": "row numbers", "same": "constant", "remark": "text", "guess": "text"}
    data = read(text, label="guess")
    assert data.features == roles.features
    assert all(repr(name) in notes(data) for name in ("column 1", "same", "remark", "true_label"))


def test_coordinates_are_neither_labels_nor_row_numbers():
    assert read("x,y\n0,1\n1,0\n2,1\n3,0\n").features == ("x", "y")
    assert read("t,label\n0,a\n1,\n2,\n3,b\n").features == ("t",)
    assert read("x1,x2,y\n5,1,0\n2,0,1\n3,1,1\n").features == ("x1", "x2")


def test_a_measurement_may_share_a_word_with_a_role():
    data = read("sample,target speed,index,Name\n31,1.5,1.33,a\n17,2,1.5,b\n20,3,1.4,a\n8,1,1.2,b\n")
    assert (data.id_name, data.features, data.classes) == ("sample", ("target speed", "index"), ("a", "b"))


def test_a_label_cannot_be_a_feature():
    with pytest.raises(ValueError, match="cannot also be a feature"):
        read(CLEAN, label="b", features=["a", "b"])
    with pytest.raises(ValueError, match="no column called 'c'"):
        read(CLEAN, label="c")


@pytest.mark.parametrize("rule, filled", [("median", 2), ("mean", 4), ("zero", 0)])
def test_missing_values_are_filled_and_reported(rule, filled):
    text = "a,b\n1,5\nn/a,3\n2,8\n9,1\n"
    data = read(text, missing=rule)
    assert data.X[:, 0].tolist() == [1, filled, 2, 9]
    assert "Filled 1 missing value" in notes(data)
    with pytest.raises(ValueError, match="Line 3, column 'a'"):
        read(text, missing="refuse")


def test_a_last_row_with_only_its_id_is_kept():
    assert read("id,a,b\nx,1,5\ny,4,2\nAda King,,\n").ids.tolist() == ["x", "y", "Ada King"]


def test_a_row_of_totals_is_no_point():
    data = read("n,a,b\n" + "".join(f"p{i},{i * i},{i / 2}\n" for i in range(6)) + "All,55,7.5\n")
    assert data.ids[-1] == "p5"
    assert "line 8" in notes(data)


def test_images_keep_their_constant_pixels():
    assert read("0,5,0,7\n0,2,0,1\n", image_shape=(2, 2)).X.shape == (2, 4)
    with pytest.raises(ValueError, match="image of 3 × 2"):
        read("0,5,0,7\n0,2,0,1\n", image_shape=(3, 2))


def test_a_file_name_is_not_a_pattern(tmp_path):
    (tmp_path / "a.csv").write_text("v\n8\n9\n")
    (tmp_path / "[a]'.csv").write_text(CLEAN, encoding="utf-8")
    assert read_dataset(tmp_path / "[a]'.csv").X.tolist() == X


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_POINTS", "MAX_COLUMNS", "MAX_CELLS"])
def test_limits_are_enforced(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(ValueError, match="limit"):
        read(CLEAN)
