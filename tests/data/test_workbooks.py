import datetime
import io
import zipfile

import numpy as np
import openpyxl
import pytest
import xlwt
from openpyxl.utils import get_column_letter

from l1core.data import limits
from l1core.data.assembly import text_column
from l1core.data.formats import workbook
from l1core.data.reader import read_dataset, read_table

DAY = datetime.date(2024, 2, 1)
ROWS = [
    ["Field survey", None, None, None, None],
    ["id", "size", None, "day", "kind"],
    [None, "length", "width", None, None],
    ["007", 1.5, 2, DAY, "oak"],
    [8, 3, "4", DAY, None],
    [9, 5, 7, DAY + datetime.timedelta(1), "elm"],
    [10, 2, 9, DAY + datetime.timedelta(2), None],
    ["Total", 11.5, 22, None, None],
]
# First row, last row, first column and last column, from 0.
MERGED = [(0, 0, 0, 4), (1, 2, 0, 0), (1, 1, 1, 2), (1, 2, 3, 3), (1, 2, 4, 4), (3, 4, 4, 4), (5, 6, 4, 4)]


def xlsx():
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    for top, bottom, left, right in MERGED:
        book.active.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    lookup = book.create_sheet("Lookup", 0)
    lookup.sheet_state = "hidden"
    for i in range(50):
        lookup.append([i / 2, i * i])
    book.active = 1
    book.save(file := io.BytesIO())
    return file.getvalue()


def xls():
    book = xlwt.Workbook()
    lookup, sheet = book.add_sheet("Lookup"), book.add_sheet("Sheet", cell_overwrite_ok=True)
    lookup.visibility = 1
    for i in range(50):
        lookup.write(i, 0, i / 2)
        lookup.write(i, 1, i * i)
    for merged in MERGED:
        sheet.merge(*merged)
    as_date = xlwt.easyxf(num_format_str="DD/MM/YYYY")
    for i, row in enumerate(ROWS):
        for j, cell in enumerate(row):
            sheet.write(i, j, cell, as_date if isinstance(cell, datetime.date) else xlwt.Style.default_style)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("name, make", [("a.xlsx", xlsx), ("a.xls", xls)])
def test_merged_cells_dates_totals_and_a_hidden_sheet(name, make):
    data = read_dataset(make(), name)
    assert (data.features, data.X.tolist()) == (("length", "width"), [[1.5, 2], [3, 4], [5, 7], [2, 9]])
    assert (data.ids.tolist(), data.y.tolist()) == (["007", "8", "9", "10"], [1, 1, 0, 0])
    assert data.extras["day"].tolist() == ["2024-02-01", "2024-02-01", "2024-02-02", "2024-02-03"]
    assert len(read_dataset(make(), name, part="Lookup")) == 50


def test_shared_strings_rich_text_formulas_and_errors_as_excel_writes_them():
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    strings = "<si><t>mass</t></si><si><r><t>cl</t></r><r><t>ass</t></r></si><si><t>a &amp; b</t></si>"
    rows = [
        '<c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c>',
        '<c r="A2"><f>1+0.5</f><v>1.5</v></c><c r="B2" t="s"><v>2</v></c>',
        '<c r="A3" t="e"><f>1/0</f><v>#DIV/0!</v></c><c r="B3" t="str"><f>"c"</f><v>c</v></c>',
        '<c r="A4"><v>2.5</v></c><c r="B4" s="0"/>',
    ]
    sheet = "".join(f'<row r="{i}">{row}</row>' for i, row in enumerate(rows, 1))
    openpyxl.Workbook().save(empty := io.BytesIO())
    with zipfile.ZipFile(empty) as source, zipfile.ZipFile(file := io.BytesIO(), "w") as book:
        members = {name: source.read(name) for name in source.namelist()}
        members["xl/sharedStrings.xml"] = f"<sst {space}>{strings}</sst>"
        members["xl/worksheets/sheet1.xml"] = f"<worksheet {space}><sheetData>{sheet}</sheetData></worksheet>"
        for name, content in members.items():
            book.writestr(name, content)
    data = read_dataset(file.getvalue(), "a.xlsx")
    assert (data.X.tolist(), data.classes, data.y.tolist()) == (
        [[1.5], [2], [2.5]],
        ("a & b", "c"),
        [0, 1, -1],
    )


def test_a_cell_reads_as_python_writes_it():
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=3000) * 10.0 ** rng.integers(-8, 18, 3000)
    for floats in (numbers, numbers.round()):
        cells = [*floats.tolist(), -0.0, 1e10, np.nan, np.inf, True, 7, DAY, "x"]
        assert text_column(cells).to_pylist() == [str(cell).removesuffix(".0") for cell in cells]


def test_a_table_away_from_the_corner_keeps_its_lines_and_merged_cells():
    book = openpyxl.Workbook()
    book.save(empty := io.BytesIO())
    with pytest.raises(ValueError, match="no data"):
        read_dataset(empty.getvalue(), "a.xlsx")
    for i, row in enumerate([["size", "class"], [1.5, "oak"], [2.5, "elm"], [4], [8]], 4):
        for j, cell in enumerate(row, 3):
            book.active.cell(i, j, cell)
    book.active.merge_cells("D6:D20")
    book.save(file := io.BytesIO())
    table = read_table(file.getvalue(), "a.xlsx")
    assert (table.lines.tolist(), table.text("class").tolist()) == (
        [5, 6, 7, 8],
        ["oak", "elm", "elm", "elm"],
    )


@pytest.mark.parametrize("seed", range(40))
def test_cells_in_any_order_are_refused_just_if_they_span_too_much(seed, monkeypatch):
    monkeypatch.setattr(workbook, "_PIECE", 150)
    monkeypatch.setattr(workbook, "_TAIL", 30)
    rng = np.random.default_rng(seed)
    rows, columns = rng.integers(1, rng.integers(3, 1200, 2), (30, 2)).T.tolist()
    cells = [f'<c r="{get_column_letter(j)}{i}"><v>1</v></c>' for i, j in zip(rows, columns, strict=True)]
    with zipfile.ZipFile(file := io.BytesIO(), "w") as book:
        book.writestr("sheet.xml", "".join(['<c r="XFD99999" s="1"/>', *cells]))
    monkeypatch.setattr(limits, "MAX_CELLS", max(rows) * max(columns))
    workbook._check_extent(file.getvalue())
    monkeypatch.setattr(limits, "MAX_CELLS", max(rows) * max(columns) - 1)
    with pytest.raises(ValueError, match="cells, which is the limit"):
        read_dataset(file.getvalue(), "a.xlsx")
