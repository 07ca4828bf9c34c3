import io
import re
import zipfile
from contextlib import contextmanager

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table
from openpyxl.xml.constants import XLSM, XLSX

from picsift.errors import InputError
from picsift.tables import read_list, read_table
from picsift.tables.writing import with_columns

SHEET = "xl/worksheets/sheet2.xml"
LABEL = " =<mug> & é\x01\uffff"
LABELLED = [
    ("Photo", "Title", "Gross", "kind", "score"),
    ("a.jpg", "Mug", "=2*3", " =<mug> & é  ", 0.5),
    ("b.jpg", "Cup", None, None, None),
]


@pytest.fixture
def stock(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "Read me"
    sheet = book.create_sheet("Mugs & cups")
    for row in (["Photo", "Title", "Gross"], ["a.jpg", "Mug", "=2*3"], ["b.jpg", "Cup"]):
        sheet.append(row)
    chart = BarChart()
    chart.add_data(Reference(sheet, 3, 2))
    sheet.add_chart(chart)
    book.save(tmp_path / "stock.xlsx")
    return tmp_path / "stock.xlsx"


def parts(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def rewrite(path, part, change):
    found = parts(path)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in (found | {part: change(found.get(part))}).items():
            archive.writestr(name, text)


def set_cells(path, cells, **attributes):
    with editing(path) as sheet:
        for cell in cells:
            for name, value in attributes.items():
                setattr(sheet[cell], name, value)


@contextmanager
def editing(path):
    book = openpyxl.load_workbook(path)
    yield book["Mugs & cups"]
    book.save(path)


def labelled_sheet(path):
    return openpyxl.load_workbook(labelled(path))["Mugs & cups"]


def labelled(path):
    table = read_table(path)
    added = {table.rows[0][0]: [LABEL, 0.5]}
    return io.BytesIO(with_columns(table, ["kind", "score"], added, ".xlsx"))


def values(file):
    """Read as a streaming program does, which trusts the stated size and the order of cells."""
    return list(openpyxl.load_workbook(file, read_only=True)["Mugs & cups"].values)


def test_only_the_labelled_sheet_changes(stock):
    copy = labelled(stock)
    assert values(copy) == LABELLED
    assert parts(copy) | {SHEET: ""} == parts(stock) | {SHEET: ""}
    assert openpyxl.load_workbook(copy)["Mugs & cups"]["D2"].data_type == "s"


def test_labels_go_beside_the_values_and_keep_the_formats_of_empty_cells(stock):
    set_cells(stock, ["E1", "D2", "G2", "XFD2", "B900"], font=Font(bold=True))
    copy = labelled(stock)
    sheet = openpyxl.load_workbook(copy)["Mugs & cups"]
    assert list(sheet.iter_rows(1, 3, 1, 5, values_only=True)) == LABELLED
    bold = [sheet[cell].font.bold for cell in ("D1", "E1", "D2", "E2", "G2", "XFD2", "B900")]
    assert bold == [False, True, True, False, True, True, True]
    assert re.findall(r'<c r="([A-Z]+)2"', parts(copy)[SHEET]) == [*"ABCDEG", "XFD"]


def test_a_formula_that_was_never_calculated_is_not_overwritten(stock):
    set_cells(stock, ["D2"], value="=1+1")
    assert values(labelled(stock))[1][3:] == ("=1+1", *LABELLED[1][3:])


@pytest.mark.parametrize(
    "spelling",
    [
        lambda xml: re.sub(r' r="\w+"', "", xml),
        lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
        lambda xml: re.sub(r"<(c|row)\b", r"\n  <\1", xml).replace('"', "'"),
        lambda xml: xml.replace("</row>", '<c s="0"></c></row>').replace(
            "<row", '<row spans="1:3"'
        ),
    ],
    ids=["no positions", "prefixed", "indented", "empty cells with end tags"],
)
def test_sheets_are_edited_as_other_programs_write_them(stock, spelling):
    rewrite(stock, SHEET, spelling)
    assert values(labelled(stock)) == LABELLED


def test_labels_go_beyond_the_merged_cells_of_their_rows(stock):
    with editing(stock) as sheet:
        sheet.merge_cells("C2:E2")
        sheet.merge_cells("A9:K9")
    assert [cell.value for cell in labelled_sheet(stock)[2][5:7]] == [*LABELLED[1][3:]]


def test_hidden_columns_are_shown_where_the_labels_go(stock):
    with editing(stock) as sheet:
        sheet.column_dimensions.group("C", "XFD", hidden=True)
    columns = labelled_sheet(stock).column_dimensions.values()
    found = [(each.min, each.max, each.hidden) for each in columns]
    assert found == [(3, 3, True), (4, 5, False), (6, 16384, True)]


@pytest.mark.parametrize(("before", "after"), [("A1:C3", "A1:E3"), ("A1:B3", "A1:B3")])
def test_sorting_by_a_filter_moves_the_labels_too(stock, before, after):
    with editing(stock) as sheet:
        sheet.auto_filter.ref = before
    assert labelled_sheet(stock).auto_filter.ref == after
    assert f"!$A$1:${after[3]}$3<" in parts(labelled(stock))["xl/workbook.xml"]


def test_a_table_takes_in_the_columns_of_each_export_under_names_of_their_own(stock):
    with editing(stock) as sheet:
        sheet.add_table(Table(displayName="Stock", ref="A1:C3"))
    for _ in range(2):
        stock.write_bytes(labelled(stock).getvalue())
    sheet = labelled_sheet(stock)
    table, header = sheet.tables["Stock"], [cell.value for cell in sheet[1]]
    assert (table.ref, table.autoFilter.ref) == ("A1:I3", "A1:I3")
    assert [(each.id, each.name) for each in table.tableColumns] == [*enumerate(header, start=1)]
    assert header[3::2] == ["kind", "kind (picsift)", "kind (picsift 2)"]


def test_a_workbook_with_macros_becomes_a_plain_one(stock):
    link = '<Relationship Id="rId99" Type="vbaProject" Target="vbaProject.bin"/></Relationships>'
    plain = parts(stock)
    rewrite(stock, "xl/vbaProject.bin", lambda _: "macros")
    rewrite(stock, "[Content_Types].xml", lambda xml: xml.replace(XLSX, XLSM))
    rewrite(stock, "xl/_rels/workbook.xml.rels", lambda xml: xml.replace("</Relationships>", link))
    copy = labelled(stock.rename(stock.with_suffix(".xlsm")))
    assert parts(copy) | {SHEET: ""} == plain | {SHEET: ""}


def test_a_full_row_is_refused(stock):
    set_cells(stock, ["XFD2"], value="stray")
    with pytest.raises(InputError, match="no free columns"):
        labelled(stock)


def test_formatted_empty_rows_do_not_count_against_the_size_of_a_list(stock):
    empty = "<row>" + '<c s="0" t="n"></c>' * 6 + "</row>"
    rewrite(stock, SHEET, lambda xml: xml.replace("Title", "Label"))
    rewrite(stock, SHEET, lambda xml: xml.replace("</sheetData>", empty * 100_000 + "</sheetData>"))
    assert read_list(stock) == ["Mug", "Cup"]
