"""Tables with labels, and rows that were rounded for print."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import hmmviz as hv
from hmmviz.learning import Parameter, Slice, expected_counts, lower_bound, maximise

WEATHER, DIARY = hv.examples.weather()
STATES, SYMBOLS = list(WEATHER.states), list(WEATHER.symbols)
START = pd.Series(WEATHER.start, STATES)
A = pd.DataFrame(WEATHER.transition, STATES, STATES)
B = pd.DataFrame(WEATHER.emission.probabilities, STATES, SYMBOLS)
ROUNDED = WEATHER.replace(
    start=[0.6, 0.404],
    transition=[[0.7, 0.304], [0.4, 0.603]],
    emission=[[0.333] * 3, [0.167, 0.167, 0.667]],
)
WHOLE = ROUNDED.normalised()


@given(st.lists(st.permutations(STATES), min_size=4, max_size=4), st.permutations(SYMBOLS), st.booleans())
def test_labels_decide_whatever_their_order(orders, symbols, as_dicts):
    start, a, b = START[orders[0]], A.loc[orders[1], orders[2]], B.loc[orders[3], symbols]
    if as_dicts:
        start, a, b = start.to_dict(), a.to_dict("index"), b.to_dict("index")
    for emission in (b, hv.Categorical(b)):
        tables = {"start": start, "transition": a, "emission": emission}
        assert hv.HMM(states=STATES, symbols=SYMBOLS, **tables) == WEATHER
        unnamed = hv.HMM(**tables)
        assert (list(unnamed.states), list(unnamed.symbols)) == (orders[1], symbols)
        assert hv.log_likelihood(unnamed, DIARY) == pytest.approx(np.log(0.033612))
    assert WEATHER.replace(emission=b) == WEATHER


def test_what_a_dict_leaves_out_is_zero():
    model = hv.HMM(
        start={"b": 1},
        transition={"a": {"b": 0.5}, "b": {"a": 0.5, "c": 0.5}},
        stop={"a": 0.5, "c": 1},
        emission={"a": {"x": 1}, "b": {"y": 1}, "c": {"z": 0.5, "x": 0.5}},
    )
    assert (model.states, model.symbols) == (("a", "b", "c"), ("x", "y", "z"))
    assert model.start.tolist() == [0, 1, 0] and model.exits[2].tolist() == [0, 0, 0, 1]
    assert model.emission.probabilities[2].tolist() == [0.5, 0, 0.5]


def test_a_pandas_table_with_no_labels_is_read_by_position():
    plain = {
        name: type(x)(x.to_numpy()) for name, x in {"start": START, "transition": A, "emission": B}.items()
    }
    assert hv.HMM(states=STATES, symbols=SYMBOLS, **plain) == WEATHER
    assert hv.HMM(states=[1, 2], symbols=[1, 2, 3], **plain).start.tolist() == [0.6, 0.4]
    assert hv.HMM(states=[1, 0], **plain).start.tolist() == [0.4, 0.6]


def test_a_familys_parameters_are_matched_to_states_too():
    counts = WEATHER.replace(emission=hv.Poisson({"Sunny": 9, "Rainy": 2}))
    assert counts.emission.rates.tolist() == [2, 9]
    assert (
        counts.replace(states="ab").emission == counts.emission == pickle.loads(pickle.dumps(counts)).emission
    )
    means = pd.DataFrame({"wind": [1, 2], "heat": [30, 10]}, ["Sunny", "Rainy"])
    plane = WEATHER.replace(emission=hv.Gaussian(means, means.loc[STATES, ["heat", "wind"]] / 2)).emission
    assert (plane.means.tolist(), plane.variances.tolist()) == ([[2, 10], [1, 30]], [[1, 5], [0.5, 15]])
    line = WEATHER.replace(emission=hv.Gaussian(means["heat"], [4, 9])).emission
    assert (line.means.tolist(), line.variances.tolist()) == ([10, 30], [4, 9])


def test_a_labelled_mask_freezes_what_it_names():
    freeze = {"emission": {"Sunny": {"Clean": True}}, "transition": (A > 0.65).iloc[::-1, ::-1]}
    frozen = hv.baum_welch(WEATHER, DIARY, freeze=freeze).settings["freeze"]
    assert np.argwhere(frozen["probabilities"]).tolist() == [[1, 2]]
    assert np.argwhere(frozen["transition"]).tolist() == [[0, 0]]
    row = hv.baum_welch(WEATHER, DIARY, freeze={"transition": {"Sunny": True}}).settings["freeze"]
    assert row["transition"].tolist() == [[False, False], [True, True]]


def test_states_numbered_from_zero_keep_their_numbers():
    x = pd.Series([1, 1, 1, 0, 0, 2, 2, 1, 0, 2, 1])
    a = pd.crosstab(x[:-1].to_numpy(), x[1:].to_numpy(), normalize="index")
    commonest_first = x.value_counts(normalize=True)
    model = hv.HMM(start=commonest_first, transition=a, emission=pd.crosstab(x, x, normalize="index"))
    assert model.states == (0, 1, 2) and model.start.tolist() == [3 / 11, 5 / 11, 3 / 11]
    assert hv.HMM(start={1: 1}, transition=a, emission=np.eye(3)).start.tolist() == [0, 1, 0]
    for transition in (a, a.to_numpy()):
        with pytest.raises(ValueError, match="different orders"):
            hv.HMM(start=commonest_first, transition=transition, emission=np.eye(3))


def test_a_header_alone_names_the_states():
    assert hv.HMM(start=WEATHER.start, transition=A.reset_index(drop=True), emission=B.values).states == (
        "Rainy",
        "Sunny",
    )
    with pytest.raises(ValueError, match="different orders"):
        hv.HMM(start=START, transition=A.iloc[::-1, ::-1].reset_index(drop=True), emission=B)


def test_a_shared_variance_needs_no_order():
    model = hv.HMM(start=START, transition=A, emission=hv.Gaussian({"Sunny": 3, "Rainy": 9}, 1))
    assert model.emission.means.tolist() == [9, 3]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"start": {"rainy": 0.6, "Sunny": 0.4}}, "start has the label 'rainy'"),
        ({"emission": B.to_dict()}, "emission has the label 'Walk'.*transposing"),
        ({"transition": {"Rainy": {"Sunny": 1}}}, "transition has nothing for the state 'Sunny'"),
    ],
)
def test_the_table_at_fault_is_named_when_no_states_are_given(fields, message):
    with pytest.raises(ValueError, match=message):
        hv.HMM(**{"start": START, "transition": A, "emission": B, **fields})


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (
            {"start": {"Rainy": 0.6, "sunny": 0.4}},
            "'sunny', which is not a state. The nearest state is 'Sunny'",
        ),
        ({"emission": B.rename(columns={"Shop": "Shops"})}, "'Shops', which is not a symbol"),
        ({"emission": B.T}, "transposing"),
        ({"transition": A.T}, "transpose"),
        ({"transition": {"Rainy": {"Rainy": 1}}}, "transition has nothing for the state 'Sunny'"),
        ({"transition": A.iloc[[0, 0]]}, "'Rainy' more than once"),
        ({"emission": B.set_axis(list("123"), axis=1), "symbols": [1, 2, 3]}, "text and the other a number"),
        ({"states": None, "transition": A, "emission": B[::-1]}, r"different orders.*states=\["),
        ({"emission": hv.Poisson({"Rainy": 1})}, "rates has nothing for the state 'Sunny'"),
        ({"transition": {"Rainy": 0.7, "Sunny": 0.3}}, "must be a table"),
        ({"start": [1.004, 0]}, "between 0 and 1"),
    ],
)
def test_a_label_that_does_not_fit_is_named(fields, message):
    with pytest.raises(ValueError, match=message):
        WEATHER.replace(**fields)


def test_rounded_rows_evaluate_and_decode_as_typed():
    assert hv.forward(ROUNDED, DIARY).alpha[0] == pytest.approx([0.6 * 0.333, 0.404 * 0.167], rel=1e-12)
    best = 0.6 * 0.333 * 0.7 * 0.333 * 0.7 * 0.333
    assert hv.viterbi(ROUNDED, DIARY).probability == pytest.approx(best, rel=1e-12)
    total = sum(path.probability for path in hv.paths(ROUNDED, DIARY))
    assert hv.log_likelihood(ROUNDED, DIARY) == pytest.approx(np.log(total), rel=1e-12)
    assert WEATHER.normalised() is WEATHER and WHOLE != ROUNDED
    assert_allclose(WHOLE.emission.probabilities[0], 1 / 3, rtol=1e-15)


def test_rows_over_one_do_not_overflow():
    model = hv.HMM(start=[1, 0], transition=np.full((2, 2), 0.502), emission=[[1], [1]])
    y = np.zeros(200_000, int)
    assert hv.log_likelihood(model, y) == pytest.approx(199_999 * np.log(1.004), rel=1e-9)
    assert_allclose(hv.posterior(model, y).gamma[1:], 0.5)


@pytest.mark.parametrize(
    "call",
    [
        lambda model: hv.baum_welch(model, DIARY).log_likelihoods,
        lambda model: hv.baum_welch(model, DIARY, freeze="emission").models[0].exits,
        lambda model: hv.viterbi_training(model, DIARY).objectives,
        lambda model: [score(model, DIARY) for score in (hv.aic, hv.bic, hv.held_out)],
        lambda model: hv.forecast(model, DIARY, 3).symbols,
        lambda model: hv.sample(model, 5, seed=0).model.exits,
        lambda model: maximise(model, expected_counts(model, DIARY), freeze="start").start,
        lambda model: expected_counts(model, DIARY).transition,
        lambda model: lower_bound(model, model, DIARY),
        lambda model: Slice(model, Parameter("start", 0), Parameter("emission", (0, 0)), DIARY).grid(2)[2],
        lambda model: hv.to_hmmlearn(model).emissionprob_,
        hv.stationary,
    ],
)
def test_what_needs_whole_distributions_rescales_them(call):
    assert np.array_equal(call(ROUNDED), call(WHOLE))


def test_a_saved_model_keeps_its_rows_as_typed(tmp_path):
    assert hv.load(hv.save(ROUNDED, tmp_path / "model.json")) == ROUNDED
