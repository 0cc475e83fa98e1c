import csv

import numpy as np
import openpyxl
import pytest

import hmmviz as hv
from hmmviz.datasets.reading import pasted
from hmmviz.export.tables import as_text, posteriors_csv, write_posteriors

CHAIN = {"start": [0.6, 0.4], "transition": [[0.7, 0.3], [0.4, 0.6]]}
MODEL = hv.HMM(
    **CHAIN, states=["=1+1", "晴"], symbols=["007", "'s", 'a,"b'], emission=[[0.1, 0.4, 0.5], [0.6, 0.3, 0.1]]
)


def test_the_table_holds_both_decodings_and_reads_back(tmp_path):
    sequences = [["007", "'s", "'s", "007"], ['a,"b', None]]
    results = [hv.posterior(MODEL, y) for y in sequences]
    path = tmp_path / "states.csv"
    write_posteriors(path, *results)
    assert path.read_bytes() == posteriors_csv(*results)
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[2][:5] == ["1", "2", "晴", "'=1+1", "''s"]

    def column(name):
        return hv.read_sequences(path, name, by="sequence")

    assert column("observation") == sequences
    assert column("viterbi_state") == [hv.viterbi(MODEL, y).path for y in sequences]
    assert column("posterior_state") == [result.path for result in results]
    assert column(["P(=1+1)", "P(晴)"]) == [result.gamma.tolist() for result in results]


@pytest.mark.parametrize("name", ["states.xlsx", "states.tsv", "states.CSV"])
def test_each_format_joins_back_to_the_source(tmp_path, name):
    source = hv.read_sequences(pasted("Diary\n\nid,y\n=A1,007\n02,'s\n=A1,\n=A1,'s"), "y", by="id")
    write_posteriors(tmp_path / name, *[hv.posterior(MODEL, y) for y in source], source=source)
    back = hv.read_sequences(tmp_path / name, "observation", by="sequence")
    assert back == source == [["007", None, "'s"], ["'s"]]
    assert hv.read_sequences(tmp_path / name, "group") == [["=A1", "=A1", "=A1", "02"]]
    assert hv.read_sequences(tmp_path / name, "source_row") == [[4, 6, 7, 5]]


def test_a_workbook_holds_text_as_text_and_a_refusal_loses_nothing(tmp_path):
    path, result = tmp_path / "p.xlsx", hv.posterior(MODEL, ["007"])
    write_posteriors(path, result)
    with pytest.raises(ValueError, match="cannot hold the label"):
        write_posteriors(path, hv.posterior(MODEL.replace(states=["a\x07", "b"]), ["007"]))
    with pytest.raises(ValueError, match="a posterior for each sequence"):
        write_posteriors(path, result, source=hv.read_sequences(pasted("a b")))
    with pytest.raises(ValueError, match=r"must end in \.csv, \.tsv or \.xlsx"):
        write_posteriors(tmp_path / "p.json", result)
    write_posteriors(tmp_path / "q.xlsx", hv.posterior(MODEL, ['a,"b']))
    assert openpyxl.load_workbook(tmp_path / "q.xlsx").active["C2"].data_type == "s"
    row = [cell.value for cell in openpyxl.load_workbook(path).active[2]]
    assert row == [1, 1, "晴", "晴", "007", pytest.approx(0.2), pytest.approx(0.8)]


def test_vectors_get_a_column_each_and_numbers_stay_numbers():
    model = hv.HMM(**CHAIN, emission=hv.Gaussian([[0, 1], [2, 3]], 1))
    lines = posteriors_csv(hv.posterior(model, [[-1.5, np.nan], [2, 3]])).decode().splitlines()
    assert '"observation_1","observation_2","P(0)"' in lines[0]
    assert ',-1.5,"",' in lines[1]


def test_only_labels_that_a_spreadsheet_would_change_are_marked():
    for label in [
        "=A1",
        "+x",
        "-",
        "@x",
        "\t=1",
        "007",
        "1-2",
        "1E5",
        "MARCH1",
        "true",
        "$5",
        "#N/A",
        "1" * 16,
    ]:
        assert as_text(label) == f"'{label}"
    for label in ["Walk", "名詞", "S1", "6", "May", "$$", -3]:
        assert as_text(label) == label


def test_a_list_without_a_star_is_refused():
    with pytest.raises(ValueError, match=r"put \* before"):
        posteriors_csv([hv.posterior(MODEL, ["007"])])
