"""Results as labelled tables: in .csv files, and printed in a notebook."""

import csv
import io
import math
from decimal import Decimal
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from cases import CASES, DIARY, WEATHER, random_model
from IPython.core.formatters import DisplayFormatter
from views.test_writers import recognition

import hmmviz as hv
from hmmviz import applications
from hmmviz.drawing.view import view_of
from hmmviz.export.saving import rendered
from hmmviz.export.tables import rows_csv, write_posteriors

# A coin that is fair or two-headed for good. After n heads, the odds that it is fair are 2⁻ⁿ.
COIN = hv.HMM(
    states=["fair", "trick"],
    symbols=["H", "T"],
    start=[0.5, 0.5],
    transition=[[1, 0], [0, 1]],
    emission=[[0.5, 0.5], [1, 0]],
)


@pytest.fixture
def saved(tmp_path):
    def columns(x, **options):
        with hv.save(x, tmp_path / "table.csv", **options).open(encoding="utf-8-sig", newline="") as file:
            return {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}

    return columns


def numbers(cells):
    return pytest.approx([float(cell) for cell in cells], rel=1e-11)


def test_the_trellises_of_the_weather(saved):
    y = DIARY[:3]
    table = saved(hv.forward(WEATHER, y), first=0)
    assert (table["t"], table["observation"]) == (["0", "1", "2"], y)
    assert table["alpha(Rainy)"] == ["0.06", "0.0552", "0.02904"]
    assert saved(hv.backward(WEATHER, y))["beta(Sunny)"] == ["0.1076", "0.26", "1.0"]
    table = saved(hv.viterbi(WEATHER, y))
    assert table["viterbi_state"] == ["Sunny", "Rainy", "Rainy"]
    assert table["backpointer(Rainy)"] == ["", "Sunny", "Rainy"]
    table = saved(hv.paths(WEATHER, y), first=0)
    assert (table["state(0)"][0], table["probability"][0]) == ("Sunny", "0.01344")
    assert sum(map(float, table["share"])) == pytest.approx(1)
    assert saved(WEATHER)["transition(Sunny)"] == ["0.3", "0.6"]


@pytest.mark.parametrize("case", ["gaps", "stop", "poisson", "two dimensions", "one state", "awkward"])
def test_every_result_is_saved_and_printed(case, saved):
    model, y = CASES[case]()
    T, N, run = len(y), model.n_states, hv.baum_welch(model, y, max_iter=2)
    lengths = [(algorithm(model, y), T) for algorithm in (hv.forward, hv.backward, hv.viterbi, hv.posterior)]
    lengths += [(hv.smooth(model, y, y), 2 * T), (hv.decode(model, y, y), 2 * T), (model, N)]
    lengths += [(best := hv.paths(model, y, k=1), 1), (best[0], T), (run, len(run.models))]
    lengths += [(sample := hv.sample(model, 5, seed=0), sample.length)]
    lengths += [(hv.forecast(model, y, 3), 3)] if model.stop is None else []
    for result, length in lengths:
        table = saved(result)
        assert list(table) == result.table().header
        assert {len(cells) for cells in table.values()} == {length}
        shown, _ = DisplayFormatter().format(result)
        assert ElementTree.fromstring(shown["text/html"]).findtext(".//th") in shown["text/plain"]
    assert hv.posterior(model, y).gamma[:, -1] == numbers(saved(lengths[3][0])[f"P({model.states[-1]})"])


def test_the_tables_of_learning(saved):
    run = hv.baum_welch(WEATHER, DIARY, max_iter=3)
    assert run.log_likelihoods == numbers(saved(run)["log_likelihood"])
    assert [each.transition[0, 1] for each in run.models] == numbers(saved(run)["transition(Rainy, Sunny)"])
    found = hv.compare([1, 2], DIARY, n=3, progress=False)
    assert [score.bic for score in found.scores] == numbers(saved(found)["bic"])
    assert [each.log_likelihood for each in found.fits[2].runs] == numbers(
        saved(found.fits[2])["log_likelihood"]
    )


def test_what_underflows_is_not_written_as_0(saved, tmp_path):
    y, odds = ["H"] * 2000, Decimal(2) ** -2000
    write_posteriors(tmp_path / "states.xlsx", hv.posterior(COIN, y))
    cells = [
        2 * Decimal(saved(hv.forward(COIN, y))["alpha(fair)"][-1]),
        Decimal(saved(hv.backward(COIN, y))["beta(fair)"][0]) / 2,
        2 * Decimal(saved(hv.viterbi(COIN, y))["delta(fair)"][-1]),
        saved(hv.posterior(COIN, y))["P(fair)"][0],
        saved(hv.smooth(COIN, ["T"], y))["P(fair)"][1],
        saved(hv.paths(COIN, y))["share"][1],
        saved(hv.forecast(COIN, y, 2))["state(fair)"][1],
        2 * Decimal(saved(hv.forecast(COIN, y))["symbol(T)"][0]),
        openpyxl.load_workbook(tmp_path / "states.xlsx").active["F2"].value,
    ]
    assert [float(Decimal(cell) / odds) for cell in cells] == pytest.approx([1] * len(cells), rel=1e-8)
    table = saved(hv.forward(COIN, ["T"]))
    assert (table["alpha(trick)"], float(table["log_alpha(trick)"][0])) == (["0.0"], -math.inf)


def test_a_density_that_overflows_is_not_written_as_infinite(saved):
    model = hv.HMM(start=[1], transition=[[1]], emission=hv.Gaussian([0], [1e-6]))
    result = hv.forward(model, np.zeros(200))
    assert float(Decimal(saved(result)["alpha(0)"][-1]).ln()) == pytest.approx(result.log_likelihood)


def test_labels_stay_text(saved):
    model = random_model(2, 2, states=["=1+1", "<b>$x$\x1b"], symbols=["@A1", "-2+3"])
    assert saved(model)["state"][0] == "'=1+1"
    assert saved(hv.forward(model, model.symbols))["observation"] == ["'@A1", "'-2+3"]
    html = model._repr_html_()
    assert "<b>" not in html and "$x$" not in html and "\x1b" not in repr(model.table())
    assert "<b>$x$" in "".join(ElementTree.fromstring(html).itertext())


def test_a_long_result_prints_its_ends_and_a_list_prints_summaries():
    result = hv.forward(WEATHER, DIARY * 5000)
    lines = DisplayFormatter().format(result)[0]["text/plain"].splitlines()
    assert [line.split()[0] for line in lines[1:]] == [*"t123456…", *map(str, range(19997, 20001)), "20,000"]
    assert DisplayFormatter().format([result])[0] == {"text/plain": f"[{result!r}]"}


def test_a_view_gives_the_table_of_what_it_shows(saved, tmp_path):
    view = view_of(hv.forward(WEATHER, DIARY), combine="max", first=5)
    assert saved(view) == saved(hv.viterbi(WEATHER, DIARY), first=5)
    assert rendered(view, ".csv", None, slice(0, 2)) == (tmp_path / "table.csv").read_bytes()
    for options, message in [({"step": 1}, "whole table"), ({"first": 0.5}, "whole number")]:
        with pytest.raises(ValueError, match=message):
            saved(WEATHER, **options)


def test_the_tables_of_the_applications(saved):
    tagger = applications.Tagger.train([[("the", "DET"), ("dog", "NOUN")]])
    assert saved(tagger.tag("the dog"))["tag"] == ["DET", "NOUN"]
    assert tagger.guess("frog").probabilities[:, 0] == numbers(saved(tagger.guess("frog"))["P(DET)"])
    assert saved(tagger.vocabulary)["word"] == ["the", "dog"]
    assert saved(tagger.retrain([[("the", "DET"), ("dog", "NOUN")]], 1))["accuracy"] == ["1.0", "1.0"]
    confusions = applications.Confusions([("a", "yes", "no")])
    assert saved(confusions) == {"right": ["no", "yes"], "given(no)": ["0", "1"], "given(yes)": ["0", "0"]}
    assert "emission(b)" in saved(applications.learn_letters("banana bandana", n=1, max_iter=2))
    assert saved(applications.segment("GGCGCATTATAT", max_iter=1))["end"][-1] == "12"
    lattice = applications.illustrative_converter().lattice("へんなじがでる")
    assert saved(lattice)["text"][0] == lattice.text
    assert saved(recognition())["word"] == recognition().ranking


def test_a_gap_has_an_empty_residual():
    table = hv.residuals(hv.examples.earthquakes().model, [3, None, 20]).table()
    assert [row[-1] is None for row in table.rows()] == [False, True, False]


def test_groups_get_columns():
    example = hv.examples.cpg()
    result = hv.posterior(*example)
    text = rendered(view_of(result, **example.options), ".csv", None, None).decode("utf-8-sig")
    island = [float(row["group(island)"]) for row in csv.DictReader(text.splitlines())]
    assert island == pytest.approx(result.gamma[:, :4].sum(axis=1))


def test_an_application_prints_its_summary_over_its_table():
    for result in (recognition(), applications.learn_letters("to be or not to be", n=1, max_iter=2)):
        shown, _ = DisplayFormatter().format(result)
        assert shown["text/plain"].startswith(repr(result)) and "<table>" in shown["text/html"]


@pytest.mark.parametrize(
    "label", ['a"b', "a,b", "a\r\nb", "名詞", "", None, 7, 1e-300, math.nan, np.float64(2)]
)
def test_cells_are_written_as_the_csv_module_would(label):
    rows, text = [["x", label, 0.1], [label, label]], io.StringIO(newline="")
    blanked = [["" if cell is None else cell for cell in row] for row in rows]
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(blanked)
    assert rows_csv(rows).decode("utf-8-sig") == text.getvalue()
