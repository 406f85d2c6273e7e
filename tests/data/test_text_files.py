import bz2
import gzip
import io
import lzma
import threading

import numpy as np
import pyarrow as pa
import pytest

from l1core import Cancelled, running
from l1core.data import limits
from l1core.data.export import class_names
from l1core.data.numerals import parse
from l1core.data.reader import read_dataset, read_table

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
    "runs of blanks": CLEAN.replace("4,\n", "4,NA\n").replace(",", " \t ").encode(),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "comments within": CLEAN.replace("\n010", '\n# a "second, batch\n#010,9\n010').encode(),
    "commented header": f"# Made by hand\n# {CLEAN}".encode(),
    "units": CLEAN.replace("kind\n", "kind\n,mm,(g),\n").encode(),
    "group headings": f",size,weight,\n{CLEAN}".encode(),
    "summaries": f"{CLEAN}Total,0.75,2018.75,\nMean,0.19,504.69\nSD,2.4,997\nMax,2,2000.25\n".encode(),
    "joined files": CLEAN.replace("\n010", "\nid,a,b,kind\n010").encode(),
    "long preamble": ("# and so on\n" * 600 + CLEAN).encode(),
    "dos end": f"{CLEAN}\x1a".encode(),
    "minus in brackets": CLEAN.replace("-3.25", "(3.25)").encode(),
    "trailing minus": CLEAN.replace("-3.25", "3.25-").encode(),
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
        ("n,b\np,oops\nq,2\nr,6\n", "Line 2, column 'b': 'oops'"),
        ("a,b\n1.5,2,3\n4,5,6\n", "Line 1 has 2 cells where others have 3"),
        ("id,a\nx,2,3\ny,5,6\n", "Line 1 has 2 cells where others have 3"),
        ("a,b\n", "no rows"),
        ("", "no data"),
        ("a,b\nx,y\nz,w\n", "No column is left"),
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


@pytest.mark.parametrize(
    "suffix, compress", [("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress)]
)
def test_compressed_files_are_read_up_to_the_limit(suffix, compress, monkeypatch):
    assert read_dataset(compress(CLEAN.encode()), f"a.csv.{suffix}").X.tolist() == X
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match=r"Unpacked.*limit"):
        read_dataset(compress(b"1,2\n" * 1000), f"a.csv.{suffix}")


def test_very_long_lines_are_read():
    values = np.random.default_rng(0).normal(size=(3, 30_000))
    assert np.array_equal(read("\n".join(",".join(map(repr, row)) for row in values.tolist())).X, values)


@pytest.mark.parametrize("header", ["2019,2020,2021", "0,1,2", "1990,2000,2010"])
def test_a_short_header_of_numbers_over_whole_numbers(header):
    data = read(f"{header}\n33,45,53\n55,96,10\n49,67,43\n")
    assert (data.features, len(data)) == (tuple(header.split(",")), 3)


@pytest.mark.parametrize("delimiter", [",", " ", "\t"])
def test_a_savetxt_header(delimiter):
    file = io.BytesIO()
    np.savetxt(file, X, delimiter=delimiter, header=delimiter.join("ab"))
    data = read_dataset(file.getvalue())
    assert (data.features, data.X.tolist()) == (("a", "b"), X)


def test_a_hash_may_be_part_of_a_cell():
    data = read("#,name,a\n4,x,1.5\n9,y,2\n")
    assert (data.id_name, data.X.tolist()) == ("#", [[1.5], [2]])
    assert read("#f00,1.5,2\n#0f0,3,4\n#00f,5,7\n").ids.tolist() == ["#f00", "#0f0", "#00f"]
    assert read('id,a\n"x\n# y",1.5\nz,2\n').ids.tolist() == ["x\n# y", "z"]


def test_r_writes_no_heading_over_its_row_names():
    data = read('"a" "b"\n"Fiat 128" 1.5 2\n"Valiant" 3 4\n"Volvo" 5 7\n')
    assert (data.ids.tolist(), data.features) == (["Fiat 128", "Valiant", "Volvo"], ("a", "b"))


def test_one_column_with_decimal_commas():
    data = read("mass\n12,9\n6,9\n7\n")
    assert (data.features, data.X.ravel().tolist()) == (("mass",), [12.9, 6.9, 7])


def test_percent_currency_and_units_are_numbers():
    data = read('share,price,mass\n74%,"$1,052.63",12 kg\n12.5%,-$6.02,\n0,($3.00),14 kg\n')
    assert data.X.tolist() == [[74, 1052.63, 12], [12.5, -6.02, 13], [0, -3, 14]]
    assert read("share;price\n7,5 %;1.052,63 €\n12 %;6 €\n").X.tolist() == [[7.5, 1052.63], [12, 6]]
    with pytest.raises(ValueError, match="'74%'"):
        read("share\n0.5\n0.25\n74%\n")


def test_statistics_are_known_by_their_values_in_any_language():
    values = np.random.default_rng(0).normal(10, 3, (12, 3))
    rows = [*values, values.sum(axis=0), values.mean(axis=0)]
    names = [*(f"p{i}" for i in range(12)), "Summe", "Mittel"]
    text = "n,a,b,c\n" + "".join(
        f"{n},{a:.3f},{b:.3f},{c:.3f}\n" for n, (a, b, c) in zip(names, rows, strict=True)
    )
    assert [len(read(text, footer=footer)) for footer in (None, 0, 5)] == [12, 14, 9]


def test_a_name_or_a_category_is_no_summary():
    assert len(read("name,a\nAda,1.5\nBo,2\nMax,7\n")) == 3
    assert len(read("grade,a\naverage,1.5\ngood,2\ngood,3\naverage,7\n")) == 4


def test_a_table_of_words_has_a_header_only_if_its_first_row_does_not_recur():
    rows = "low,red,no\nhigh,blue,yes\nlow,blue,no\nhigh,red,yes\n"
    assert len(read(rows)) == len(read(f"price,colour,sold\n{rows}")) == 4


def test_texts_keep_their_quotation_marks_and_their_unlabelled_ends():
    texts = [
        "see you at the station",
        '"Free" entry to win a prize',
        "call me when you land",
        "win a prize now, today",
    ]
    data = read("".join(f"{label}\t{text}\n" for label, text in zip(["a", "b", "a", ""], texts, strict=True)))
    assert (data.X["column 2"].tolist(), data.y.tolist()) == (texts, [0, 1, 0, -1])


def test_one_text_a_line():
    texts = ["Well, see you at the station", "call me when you land", "Yes, no, or else 1,000 times maybe"]
    assert read("\n".join(["text", *texts])).X["text"].tolist() == texts
    assert read("\n".join(texts)).X["column 1"].tolist() == texts


def test_features_in_rows():
    data = read("gene,s1,s2,s3\nclass,a,b,a\nTP53,1.5,2,3\nMYC,4,5.5,7\n", transpose=True)
    assert (data.ids.tolist(), data.features, data.y.tolist()) == (
        ["s1", "s2", "s3"],
        ("TP53", "MYC"),
        [0, 1, 0],
    )
    assert data.X.tolist() == [[1.5, 4], [2, 5.5], [3, 7]]
    cells = read("AAACATACAACCAC-1\tAAACATTGAGCTAC-1\tAAACATTGATCAGC-1\nTP53\t0\t4\t1\nMYC\t7\t0\t2\n")
    assert (cells.ids[0], cells.X.tolist()) == ("AAACATACAACCAC-1", [[0, 7], [4, 0], [1, 2]])


def test_a_cell_is_parsed_alike_with_or_without_a_word_beside_it():
    rng = np.random.default_rng(0)
    symbols = [*"0123456789..+-eExd_ ,", "inf", "nan", "(1)"]
    for cell in {"".join(rng.choice(symbols, rng.integers(1, 5))) for _ in range(3000)}:
        alone, beside = (
            parse(pa.chunked_array([cells], pa.large_string()), ".") for cells in ([cell], [cell, "a"])
        )
        assert np.array_equal(alone, np.array(beside)[:, :1], equal_nan=True), cell


def test_reading_reports_progress_and_can_be_stopped():
    raw, shares, cancel = b"a,b,c\n" + b"1,2,3\n4,5,6\n" * 80_000, [], threading.Event()
    with running(progress=shares.append):
        read_dataset(raw)
    assert any(0.3 < share < 0.5 for share in shares)
    with pytest.raises(Cancelled), running(progress=lambda share: share and cancel.set(), cancel=cancel):
        read_dataset(raw)
