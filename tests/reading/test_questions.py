"""Files that invite a silent misreading. Each gives the right values, or a question whose answer does."""

import io
import pickle
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hmmviz as hv
from hmmviz.datasets.reading import Question, Upload, list_columns, pasted, read_fasta

# LibreOffice 7.4 saved these from one invented sheet. The German file was saved under a German locale.
SAVED = Path(__file__).parent / "saved"
MONTHS = "month,y\nJan,3\nFeb,4\nMar,5\n"
Y = {"column": "y"}
SKIP = {"summaries": "skip"}


def read(text, name, **options):
    return hv.read_sequences(Upload(text.encode(), name), **options)


@pytest.mark.parametrize(
    ("name", "text", "options", "expected"),
    [
        ("a.txt", "Day  Max temp  Rain\n1    12.5      3\n2    9         0\n", {"column": "Rain"}, [3, 0]),
        ("a.txt", "Day  Max temp  Rain\n1    12.5      3\n2    9    0\n", {"column": "max temp"}, [12.5, 9]),
        ("a.txt", "# made by me\n# t x y\n0  1.5  7\n1  2.5  8\n", {"column": "x"}, [1.5, 2.5]),
        ("a.txt", '"day" "Max temp" "y"\n1 12.5 "a b"\n2 9 "c"\n', Y, ["a b", "c"]),
        ("a.txt", '"x" "y"\n"1" 5 7\n"2" 6 NA\n"3" 7 9\n', Y, [7, None, 9]),
        ("a.txt", '"x"\t"y"\n"1"\t5\t7\n"2"\t6\t8\n', {"column": "x"}, [5, 6]),
        ("a.txt", "Max temp\nvery hot\nvery cold\n", {"column": "Max temp"}, ["very hot", "very cold"]),
        ("a.txt", "My title\nt\ty\nMon\ta\nTue\tb\n", Y, ["a", "b"]),
        ("a.csv", '"","y"\n"1","EU"\n"2",NA\n"3","NA"\n"4","a,NA,b"\n', Y, ["EU", None, "NA", "a,NA,b"]),
        ("a.csv", '"Region, short",y\n1,NA\n2,EU\n', Y, ["NA", "EU"]),
        ("a.csv", "Oslo, 2020\ny\n1,5\n2,5\n", Y, [1.5, 2.5]),
        ("a.csv", "2019,2020\n1,5\n2,6\n", {"column": "2020"}, [5, 6]),
        ("a.csv", "Station,Oslo\nYear,2020\nday,y\n1,2.5\n2,3\n", Y, [2.5, 3]),
        ("a.csv", "y,metres\nday,y\n1,2.5\n2,3\n", Y, [2.5, 3]),
        ("a.csv", "Station,Oslo\n\nday,y\nMon,a\nTue,b\n", Y, ["a", "b"]),
        ("a.csv", "y\n1.0\n-999.0\n2.5\n", {"missing": -999}, [1, None, 2.5]),
        ("a.csv", "t;y\n1;1,5\n2;-99,00\n", Y | {"missing": "-99"}, [1.5, None]),
        ("a.csv", "t,y\n1,1\n2,-1\n3,1\n4,1\n", Y, [1, -1, 1, 1]),
        ("a.csv", "word,y\nthe,DET\ntotal,NOUN\nmean,VERB\n", Y, ["DET", "NOUN", "VERB"]),
        ("a.txt", "0\n1\n0\n1\n", {}, [0, 1, 0, 1]),
        ("a.txt", ">1 dna:chromosome\nAC\nGT\n", {}, list("ACGT")),
        ("a.txt", "13\n14\n108\n", {}, [13, 14, 108]),
        ("a.txt", "hot\ncold\nhot\n", {}, ["hot", "cold", "hot"]),
        ("a.txt", "# . . #", {}, ["#", ".", ".", "#"]),
    ],
)
def test_what_is_read_without_a_question(name, text, options, expected):
    assert read(text, name, **options) == [expected]


@pytest.mark.parametrize(
    ("name", "text", "options", "answer", "expected"),
    [
        ("a.csv", MONTHS + "Total,12\nSource: ONS,\n", Y, SKIP, [[3, 4, 5]]),
        ("a.csv", MONTHS + "\nSource: ONS\n", Y, SKIP, [[3, 4, 5]]),
        ("a.csv", MONTHS + "Subtotal,12\n" + "Apr,1\n" * 20, Y, SKIP, [[3, 4, 5] + [1] * 20]),
        ("a.csv", MONTHS + "Q1,12\nApr,1\nMay,2\nJun,4\nQ2,7\nYear,19\n", Y, SKIP, [[3, 4, 5, 1, 2, 4]]),
        ("a.csv", MONTHS + "Mean,4\nSD,1\n", Y, SKIP, [[3, 4, 5]]),
        ("a.csv", MONTHS + "Insgesamt,12\n", Y, SKIP, [[3, 4, 5]]),
        ("a.csv", "month,y\nJan,0\nFeb,5\nMar,2\nAll,7\n", Y, SKIP, [[0, 5, 2]]),
        ("a.csv", MONTHS + ",12\n", Y, SKIP, [[3, 4, 5]]),
        ("a.csv", MONTHS + "Apr,12\n", Y, {"summaries": "keep"}, [[3, 4, 5, 12]]),
        ("a.csv", "y\n3\n4\n5\n12\n", {}, SKIP, [[3, 4, 5]]),
        ("a.csv", "t,y\n1,3\n2,5\nMittel,4\nQuelle,DWD\n", Y, SKIP, [[3, 5]]),
        ("a.csv", "id,y\na,3\na Total,3\nb,5\nb Total,5\n,\n", {"by": "id"}, SKIP, [[3], [5]]),
        ("a.txt", "HHTHTTHH\nTTH\n", {}, {"separator": ""}, [list("HHTHTTHH"), list("TTH")]),
        ("a.txt", "3151162464\n66\n", {}, {"separator": ""}, [[3, 1, 5, 1, 1, 6, 2, 4, 6, 4], [6, 6]]),
        ("a.txt", "3151162464\n66\n", {}, {"layout": "table"}, [[3151162464, 66]]),
        ("a.tsv", "x\ty\n1,5\t1.250\n2,5\t980\n", Y, {"decimal": ","}, [[1250, 980]]),
        ("a.csv", 'x,y\n"1,5",1.250\n"2,5",980\n', Y, {"decimal": "."}, [[1.25, 980]]),
        ("a.csv", MONTHS + "* provisional,\n", Y, SKIP, [[3, 4, 5]]),
        ("a.txt", "# t y\n1 5\n2 7\n# end\n", Y, SKIP, [[5, 7]]),
        ("a.txt", "mood\nsad\nglad\nsad\n", {}, {"header_line": 1}, [["sad", "glad", "sad"]]),
        ("a.txt", "1 5 7 2\n2 6 8 1\n", {}, {"layout": "lines"}, [[1, 5, 7, 2], [2, 6, 8, 1]]),
        ("a.csv", "activity\nWalk\nShop\n", {}, {"header_line": 1}, [["Walk", "Shop"]]),
        ("a.csv", "t,y\n1,a\n,\n2,b\n", Y, {"blank": "skip"}, [["a", "b"]]),
        ("a.csv", "t,y\n2024-01-05,a\n,\n2024-01-08,b\n,\n", Y, {"blank": "split"}, [["a"], ["b"]]),
        ("a.csv", "x,y\n1.5,2\n,\n3.5,4\n", Y, {"blank": "missing"}, [[2, None, 4]]),
        ("a.csv", "x,y\n,\n3.5,4\n", Y, {"blank": "missing"}, [[None, 4]]),
        ("a.tsv", "x\ty\na\t2\n\t\nb\t4\n", Y, {"blank": "missing"}, [[2, None, 4]]),
        ("a.csv", "0\n1.5\n0.0\n", {}, {"header_line": 1}, [[1.5, 0]]),
        ("a.csv", "0\nWalk\nShop\n", {}, {"header_line": 1}, [["Walk", "Shop"]]),
        ("a.csv", "0\n3\n0\n", {}, {"header": False}, [[0, 3, 0]]),
        ("a.csv", "Walk\n1st\n2nd\n", {}, {"header": False}, [["Walk", "1st", "2nd"]]),
        ("a.csv", "0,1\n1.5,2\n", {"column": "1"}, {"header_line": 1}, [[2]]),
        ("a.csv", "2019,2020\n1,5\n", {"column": "B"}, {"header": False}, [[2020, 5]]),
        ("a.csv", "Station,Oslo\nday,y\nMon,a\n", Y, {"header_line": 2}, [["a"]]),
        ("a.csv", "y\n1\nNA\n?\n2\n", {"missing": "NA"}, {"missing": ["NA", "?"]}, [[1, None, None, 2]]),
    ],
)
def test_a_question_offers_the_answer_that_reads_the_file(name, text, options, answer, expected):
    with pytest.raises(Question) as asked:
        read(text, name, **options)
    [(option, value)] = answer.items()
    assert value in asked.value.answers[option]
    assert f"{option}={value!r}" in str(pickle.loads(pickle.dumps(asked.value)))
    assert "=" not in asked.value.doubt
    assert read(text, name, **options | answer) == expected


@pytest.mark.parametrize("column", ["Rain", "temp", "Day"])
def test_names_that_do_not_line_up_with_the_values_are_refused(column):
    with pytest.raises(Question, match="line 2: the header has 4 cells and this row 3"):
        read("Day Max temp Rain\n1 12.5 3\n2 9 0\n", "a.txt", column=column)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 999), st.sampled_from(" ,\t"), st.sampled_from(["%.18e", "%9.2f"]), st.booleans())
def test_every_column_that_numpy_saved_comes_back(seed, delimiter, form, as_csv):
    table, text = np.random.default_rng(seed).normal(size=(6, 3)).round(2), io.StringIO()
    np.savetxt(text, table, form, delimiter, header=delimiter.join("txy"))
    for name, column in zip("txy", table.T, strict=True):
        found = read(text.getvalue(), "a.csv" if as_csv else "a.txt", column=name, summaries="keep")
        assert found == [column.tolist()]


def test_fasta_titles_may_share_their_first_word():
    file = pasted(">seq 1\nAC\n>seq 2\nGT\n")
    assert hv.read_sequences(file) == [["A", "C"], ["G", "T"]]
    assert read_fasta(file) == {"seq 1": "AC", "seq 2": "GT"}
    with pytest.raises(ValueError, match="same title"):
        read_fasta(pasted(">x\nA\n>x\nC"))


@pytest.mark.parametrize("name", ["diary.xlsx", "diary.csv", "diary-german.csv", "diary-unicode.txt"])
def test_files_that_libreoffice_saved(name):
    assert list_columns(SAVED / name) == ["Day", "Sky", "Max temp", "Rain", "Doubled"]
    with pytest.raises(Question, match=r"line 10: 'Alt i alt.* looks like a summary, as does line 11"):
        hv.read_sequences(SAVED / name, "Max temp")
    temperatures = hv.read_sequences(SAVED / name, "Max temp", **SKIP)
    assert temperatures == [[12.5, 9.25, None, -3.5, 1.489]]
    assert temperatures.rows == [[5, 6, 7, 8, 9]]
    assert hv.read_sequences(SAVED / name, "Doubled", **SKIP) == [[25, 18.5, None, -7, 2.978]]
    merged = "rain" if name.endswith("xlsx") else None  # Only the workbook records the merge.
    assert hv.read_sequences(SAVED / name, "Sky", **SKIP) == [["rain", merged, merged, "晴れ", "sun, wind"]]
    decimal = "," if "german" in name else "."
    assert hv.read_sequences(SAVED / name, "Rain", decimal=decimal, **SKIP) == [[1250, 980, 1100, 0, 15]]


def test_a_workbooks_numbers_need_no_decimal_mark():
    assert hv.read_sequences(SAVED / "diary.xlsx", "Max temp", decimal=",", **SKIP)[0][-1] == 1.489


def test_merged_cells_at_the_end_in_the_groups_and_in_a_title():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [["Diary"], ["who", "y"], ["ann", "sun"], [None, "rain"], ["bob"], []]:
        book.active.append(row)
    for area in ("A1:B1", "A3:A4", "A5:A6", "B4:B6"):
        book.active.merge_cells(area)
    book.save(content)
    found = hv.read_sequences(Upload(content.getvalue(), "a.xlsx"), by="who")
    assert found == [["sun", "rain"], ["rain", "rain"]]
    assert found.groups == ["ann", "bob"]
