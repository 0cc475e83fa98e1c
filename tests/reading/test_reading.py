import csv
import io
import math
import re
import zipfile

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import hmmviz as hv
from hmmviz.datasets.reading import MAX_BYTES, Upload, list_columns, pasted, read_fasta

CLEAN = "who,activity,temp\nann,Walk,12.5\nann,None,\nbob,,-3\nbob,名詞,1013.25\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def read(text, name="a.csv", **options):
    return hv.read_sequences(Upload(text.encode(), name), **options)


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return Upload(content.getvalue(), "a.xlsx")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        "Diary, 2026\nKept by Ann, Bob\n\n" + SEMICOLONS,
        "Activity,,\n,,\n" + CLEAN,
        "Exported:,today\n" + CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", "\n\n \n") + ",,\n",
        CLEAN.replace(",", " , ").replace("Walk", '"Walk"'),
        CLEAN.replace("activity", "ACTIVITY"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("bob,,", "who,activity,temp\nbob,,"),
        CLEAN.replace("1013.25", '"1,013.25"').replace("-3", "−3"),
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    path = tmp_path / "diary.CSV"
    path.write_bytes(text.encode())
    assert hv.read_sequences(path, "activity", by="who") == [["Walk", "None"], [None, "名詞"]]
    assert hv.read_sequences(str(path), "temp") == [[12.5, None, -3, 1013.25]]
    assert [name.lower() for name in list_columns(path)] == ["who", "activity", "temp"]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        ("1 2 3", {}, [1, 2, 3]),
        ("1 2 3", {"values": "text"}, ["1", "2", "3"]),
        ("1 2.5 NaN 1e3", {}, [1.0, 2.5, None, 1000.0]),
        ("007 12", {}, ["007", "12"]),
        ("007 12", {"values": "numbers"}, [7, 12]),
        ("12345678901234567890 1", {}, ["12345678901234567890", "1"]),
        ("NA EU nan None", {}, ["NA", "EU", "nan", "None"]),
        ("1 NA 3", {"missing": "NA"}, [1, None, 3]),
        ("1 -999 3", {"missing": -999}, [1, None, 3]),
        ("I have 2 cats", {}, ["I", "have", "2", "cats"]),
        ("1,250 2,5", {}, [1.25, 2.5]),
        ("1,250 3", {"decimal": "."}, [1250, 3]),
        ("1.250 3", {}, [1.25, 3.0]),
        ("１２ ３", {}, [12, 3]),
    ],
)
def test_numbers_and_symbols(cells, options, expected):
    text = "t\ty\n" + "".join(f"{t}\t{cell}\n" for t, cell in enumerate(cells.split()))
    [found] = read(text, "a.tsv", column="y", **options)
    assert [(type(value), value) for value in found] == [(type(value), value) for value in expected]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("temp\n1,5\n2\n2,25\n\n", {}, [[1.5, 2, 2.25]]),
        ("Report\n\ntemp\n1\n2\n", {}, [[1, 2]]),
        ("Report\nmood\nsad\nglad\n", {"column": "Mood"}, [["sad", "glad"]]),
        ("1\n2\n", {}, [[1, 2]]),
        ("Walk\nShop\nWalk\n", {}, [["Walk", "Shop", "Walk"]]),
        ("activity\nWalk\nShop\n", {"header": True}, [["Walk", "Shop"]]),
        ("Walk\nShop\n", {"header": False}, [["Walk", "Shop"]]),
        ("rain\nrain\ndry\n", {"column": "rain"}, [["rain", "dry"]]),
        ('y\n1\n""\n2\n""\n', {}, [[1, None, 2, None]]),
        ("y\n1\n\n2\n", {"blank": "skip"}, [[1, 2]]),
        ("y\n1\n\n2\n", {"blank": "missing"}, [[1, None, 2]]),
        ("y\n1\n\n2\n", {"blank": "split"}, [[1], [2]]),
        ("1,5\n2,6\n", {"column": "B"}, [[5, 6]]),
        ("id,2024\na,1\nb,2\na,3\n", {"column": 2024, "by": "id"}, [[1, 3], [2]]),
        ("x,y\n1,2\n3,4\n", {"column": ["y", "x"]}, [[[2, 1], [4, 3]]]),
        ("a,b,a\nb,,a,,\n", {"layout": "lines"}, [["a", "b", "a"], ["b", None, "a"]]),
    ],
)
def test_small_tables(text, options, expected):
    assert read(text, **options) == expected


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("Walk Shop  Clean\n\nShop Walk\n", {}, [["Walk", "Shop", "Clean"], ["Shop", "Walk"]]),
        ("Walk, Shop, Clean", {}, [["Walk", "Shop", "Clean"]]),
        ("晴，雨，晴", {}, [["晴", "雨", "晴"]]),
        ("Walk\nShop\nClean", {}, [["Walk", "Shop", "Clean"]]),
        ("2 3 3 1", {}, [[2, 3, 3, 1]]),
        ("1,5 2,5", {"decimal": ","}, [[1.5, 2.5]]),
        ("HHT\nTH", {"separator": ""}, [["H", "H", "T"], ["T", "H"]]),
        ("t  y\n1  a\n2  b", {"column": "y"}, [["a", "b"]]),
        ("light rain\nsun\nlight rain", {"layout": "table"}, [["light rain", "sun", "light rain"]]),
        (">x\nacg\nt\n>y\nTT", {}, [list("ACGT"), list("TT")]),
    ],
)
def test_pasted_text(text, options, expected):
    assert hv.read_sequences(pasted(text), **options) == expected


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("a.csv", CLEAN, {"column": "tmp"}, "no column 'tmp'.*'who' or column='activity' or"),
        ("a.csv", CLEAN, {}, "which column.*column='who' or column='activity' or column='temp'"),
        ("a.csv", CLEAN, {"column": "walk"}, "'who, activity, temp' could be the header"),
        ("a.csv", "1,5\n2,6\n", {"column": 1}, "no column '1'.*'A' or column='B'"),
        ("a.csv", "y,Y \n1,2\n", {"column": " y"}, "2 columns called"),
        ("a.csv", "y\n1\n\n2\n", {}, "line 3.*blank='missing' or blank='skip'"),
        ("a.csv", "Walk\nShop\nShop\n", {}, "line 1: 'Walk'.*header=False"),
        ("a.csv", "y\n1\nNA\n2\n", {}, "line 3: 'NA'.*missing='NA'"),
        ("a.csv", "NA\n1\n2\n", {}, "line 1: 'NA' could be the header"),
        ("a.csv", "y\nabout 3\n1\n2\n4\n", {}, "line 1: 'y' could be"),
        ("a.csv", "y\n1\n2O\n3\n", {}, "line 3: '2O' is not a plain number"),
        ("a.csv", "y\n1%\n2%\n", {"column": "y"}, "line 2: '1%' is not a plain number"),
        ("a.csv", "y\n1,250\n3\n", {}, "could be 1250 or 1.25"),
        ("a.csv", "t;y\n1;1.250\n", {"column": "y"}, "could be 1.25 or 1250"),
        ("a.csv", "t;y\n1;1.5\n2;2,5\n", {"column": "y"}, "decimal mark"),
        ("a.csv", "t,y\n1,2,5\n2,3,5\n", {"column": "y"}, "line 2: the header has 2 cells and this row 3"),
        ("a.csv", "t,y\n1,2\nThe end\n", {"column": "y"}, "line 3: the header has 2 cells and this row 1"),
        ("a.csv", "t,y\n1,2\nTotal,2\n", {"column": "y"}, "line 3: 'Total, 2' looks like a summary"),
        ("a.csv", 't,y\n1,"a\n2,b\n', {"column": "y"}, "line 2: a quotation mark"),
        ("a.csv", "id,y\nann,1\n,2\n", {"by": "id"}, "line 3: 'id' is empty"),
        ("a.csv", "id,y\nann,1\nAnn,2\n", {"by": "id"}, "line 3: 'Ann' and 'ann'"),
        ("a.csv", " \n", {}, "is empty"),
        ("a.csv", "y\n1\n", {"blank": "drop"}, "blank= takes"),
        ("a.txt", "HHTHT", {}, "separator=''"),
        ("a.txt", "1,5\n2,5", {}, "decimal=','"),
        ("a.txt", "day\tmood\n1\tsad", {}, "may be a table"),
        ("a.txt", "light rain, sun", {}, "separator=','"),
        ("a.xls", "x", {}, "Save it as .csv"),
        ("a.xlsx", CLEAN, {}, "not a readable .xlsx"),
        ("a.fa", "ACGT", {}, "title line"),
        ("a.fa", ">x\n1 ACGT", {}, "'1' at position 1"),
    ],
)
def test_doubt_gets_a_message_that_names_the_cause(name, text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, name, **options)


@pytest.mark.parametrize("encoding", ["gbk", "shift_jis", "utf-16-le"])
def test_another_encoding(encoding):
    file = Upload("日,天候\n1,晴\n2,雨\n".encode(encoding), "a.csv")
    with pytest.raises(ValueError, match=r"not UTF-8.*encoding="):
        hv.read_sequences(file, "天候")
    assert hv.read_sequences(file, "天候", encoding=encoding) == [["晴", "雨"]]


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(ValueError, match="limit of 100 MB"):
        hv.read_sequences(tmp_path / "big.csv")


def test_fasta_keeps_ids(tmp_path):
    (tmp_path / "a.fa").write_bytes(b"\xef\xbb\xbf\r\n>x|1 a gene\r\nac gt\r\n\r\nNN\r\n>y\r\ntt")
    assert read_fasta(tmp_path / "a.fa") == {"x|1": "ACGTNN", "y": "TT"}


def test_a_formula_with_no_result_in_another_column_does_not_make_its_row_a_summary():
    file = workbook(Data=[["day", "y"], [1, 3], ["=A2+1", 1], [3, 2]])
    assert hv.read_sequences(file, "y") == [[3, 1, 2]]


def test_workbooks():
    rows = [["Diary"], [], [None, "Day", "Y", "Z"], [None, 1, 2.5, "007"], [], [None, 2, None, "=1+1"]]
    file = workbook(Notes=[["Read me"]], Data=rows)
    assert hv.read_sequences(file, "y", sheet="Data", blank="skip") == [[2.5, None]]
    assert list_columns(file, sheet="data") == ["Day", "Y", "Z"]
    with pytest.raises(ValueError, match=r"line 6.*formula with no stored result"):
        hv.read_sequences(file, "z", sheet="Data", blank="skip")
    with pytest.raises(ValueError, match=r"sheet='Notes' or sheet='Data'"):
        hv.read_sequences(file)
    with pytest.raises(ValueError, match=r"line 3.*blank="):
        hv.read_sequences(workbook(Data=[["y"], [1], [], [2]]))


def test_a_formula_gives_its_stored_result():
    unsaved, saved = workbook(Data=[["y"], [1], ["=A2+1"], [5], ["=A4+1"]]), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(unsaved.content)) as old, zipfile.ZipFile(saved, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"(A(\d)\+1</f>)<v ?(/>|></v>)", rb"\1<v>\g<2>0</v>", old.read(name)))
    assert hv.read_sequences(Upload(saved.getvalue(), "a.xlsx")) == [[1, 20, 5, 40]]


def test_columns_are_listed_even_where_reading_would_ask():
    assert list_columns(pasted("day\tmood\n1\tsad")) == ["day", "mood"]
    assert list_columns(Upload(b"mood\nsad\nglad", "a.csv")) == ["mood"]
    assert list_columns(pasted("a b c")) == []


def test_a_gap_in_a_vector_is_nan():
    x, y = read("x,y\n1,\n2,3\n", column=["x", "y"])[0][0]
    assert x == 1 and math.isnan(y)


LABELS = st.text("ab名 ,;\t|\"'=<#", max_size=5).map(lambda text: f"x{text}z")
NUMBERS = st.floats(allow_nan=False, allow_infinity=False)


@given(st.lists(st.tuples(LABELS, NUMBERS), min_size=1), st.sampled_from(",;\t"), st.sampled_from(".,"))
@example([('x" ,z', 0.0)], ",", ".")
def test_what_a_csv_writer_wrote_comes_back(rows, separator, decimal):
    text = io.StringIO()
    written = [(label, repr(value).replace(".", decimal)) for label, value in rows]
    csv.writer(text, delimiter=separator).writerows([("label", "value"), *written])
    assert read(text.getvalue(), column="label") == [[label for label, _ in rows]]
    assert read(text.getvalue(), column="value", decimal=decimal) == [[value for _, value in rows]]


@given(
    st.text('ab1.,;\t "\n>', max_size=25), st.sampled_from(["a.csv", "a.txt"]), st.sampled_from([None, "a"])
)
def test_any_text_gives_sequences_or_a_message_that_names_the_file(text, name, column):
    try:
        assert all(read(text, name, column=column))
    except ValueError as error:
        assert name in str(error)


def test_a_workbook_that_is_read_again_follows_its_file_and_the_options(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    for row in ["x", "y"], [1, 5], [3, 2]:
        book.active.append(row)
    book.save(path)
    assert [hv.read_sequences(path, name) for name in "xyx"] == [[[1, 3]], [[5, 2]], [[1, 3]]]
    book.active["A2"] = 9
    book.save(path)
    assert hv.read_sequences(path, "x") == [[9, 3]]
