"""Models and sequences as people really type them."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracle import I2, U2, W, random_hmm

import hmmviz as hv
from hmmviz.model import Emission, LogLikelihoods

WEATHER = hv.examples.weather().model
NORMAL = hv.HMM(start=[0.5, 0.5], transition=U2, emission=hv.Gaussian([0, 1], [1, 2]))
COUNTS = NORMAL.replace(emission=hv.Poisson([1, 5]))
PLANE = NORMAL.replace(emission=hv.Gaussian([[0, 0], [1, 2]], [[1, 1], [2, 3]]))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"transition": [[0.7, 0.3], [1.1, -0.1]]}, "transition has -0.1 for state 'Sunny'"),
        ({"emission": [[0.1, np.nan, 0.5], [0.6, 0.3, 0.1]]}, "emission has nan for state 'Rainy'"),
        ({"emission": [[0.1, 0.4, 0.5], [0.6, 0.4]]}, "emission row of state 'Sunny' has 2 entries"),
        ({"transition": [[0.7, 0.3], [0.4, 0.5]]}, "transition row of state 'Sunny' sums to 0.9"),
        ({"transition": [[0.7, 0.4], [0.3, 0.6]]}, "state 'Rainy' sums to 1.1.*transpose"),
        ({"emission": [[0.1, 0.6], [0.4, 0.3], [0.5, 0.1]]}, "emission .*transpose"),
        ({"start": [0.6, 0.6]}, "start sums to 1.2"),
        ({"start": [1]}, "start needs one number for each of the 2 states"),
        ({"start": ["a", "b"]}, "start must hold only numbers"),
        ({"transition": 0.5}, "transition must be a table"),
        ({"stop": [0.1, 0.1]}, r"with stop\) row of state 'Rainy' sums to 1.1"),
        ({"states": ["A", "A"]}, "'A' more than once"),
        ({"states": {"A", "B"}}, "in the order"),
        ({"symbols": ["a", None, "c"]}, "cannot include None"),
        ({"emission": hv.Poisson([1, 2, 3])}, "3 states, but the model has 2"),
        ({"emission": hv.Poisson([1, 2]), "symbols": "ab"}, "cannot have symbols"),
    ],
)
def test_a_bad_model_is_named(fields, message):
    with pytest.raises(ValueError, match=message):
        WEATHER.replace(**fields)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: hv.Poisson([1, -2]), "rates has -2 for state 1"),
        (lambda: hv.Gaussian([0, 1], [1, 0]), "variances has 0 for state 1"),
        (lambda: hv.Gaussian([0, np.inf], 1), "means has inf"),
        (lambda: hv.Gaussian([[0, 1]], [1, 1]), "shape"),
        (lambda: hv.forward([0, 1], W), "first argument must be an HMM"),
        (lambda: hv.sample(W, 0), "length must be"),
        (lambda: hv.sample(W, 3, seed="x"), "seed must be"),
        (lambda: hv.paths(W, [0], k=0), "k must be"),
        (lambda: hv.score_path(WEATHER, ["Walk"], ["Sunyn"]), "nearest known state is 'Sunny'"),
        (lambda: hv.score_path(W, [0, 1], [0]), "1 states, but there are 2"),
    ],
)
def test_a_bad_argument_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize("family", ["categorical", "poisson", "vector"])
def test_a_model_is_a_value(family):
    start = random_hmm(np.random.default_rng(0), 3, family)
    model = hv.baum_welch(start, hv.sample(start, 30, seed=0).observations, max_iter=3).model
    rebuilt = model.replace(emission=type(model.emission)(**model.emission.parameters))
    for copy in (rebuilt, pickle.loads(pickle.dumps(model)), model.permute([1, 2, 0]).permute([2, 0, 1])):
        assert copy == model != start and hash(copy) == hash(model)
        arrays = [copy.start, copy.transition, *copy.emission.parameters.values()]
        assert not any(array.flags.writeable for array in arrays)
    with pytest.raises(AttributeError, match="replace"):
        model.start = start.start


def test_the_repr_of_a_small_model_rebuilds_it():
    assert eval(repr(WEATHER), {"HMM": hv.HMM}) == WEATHER
    assert "[1000.01, 1000.03]" in repr(hv.Gaussian([1000.012, 1000.034], 25))
    assert len(repr(random_hmm(np.random.default_rng(0), 17, K=5000))) < 600


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        (WEATHER, ["Walk", "shopp"], "'shopp' at t = 2. The nearest known symbol is 'Shop'"),
        (W, [0, -1], "-1 at t = 2. The nearest known symbol is 0"),
        (W, np.array([0] * 99 + [-1]), "-1 at t = 100. The nearest known symbol is 0"),
        (W, np.array([0] * 99 + [3]), "3 at t = 100. The nearest known symbol is 2"),
        (W, [0, 1.5], "1.5 at t = 2"),
        (hv.examples.ice_cream().model, np.arange(100) % 3, "0 at t = 1. The nearest known symbol is 1"),
        (hv.examples.casino().model, "1" * 99 + "7", "'7' at t = 100"),
        (hv.examples.casino().model, [1, 2], "text and the other a number"),
        (hv.examples.casino().model, ["123", "456"], r"\*sequences"),
        (WEATHER, "Walk Shop", "split"),
        (W, [[0, 1], [2]], r"\*sequences"),
        (W, np.zeros((3, 2), int), r"\*sequences"),
        (NORMAL, [[0.0, 1.0], [2.0]], r"\*sequences"),
        (COUNTS, [[0, 1], [2, 3]], r"\*sequences"),
        (PLANE, np.zeros((2, 5, 2)), r"\*sequences"),
        (PLANE, [1.0, 2.0], "2 number"),
        (NORMAL, [0, np.inf], "t = 2 is inf"),
        (NORMAL, [0, "x"], "'x' at t = 2 is not a number"),
        (COUNTS, [1, 2.5], "t = 2 is 2.5"),
        (COUNTS, np.array([1, -1]), "t = 2 is -1"),
        (W, 3, "must be a list"),
        (W, {0, 1}, "must be a list"),
        *[(model, empty, "empty") for model in (W, NORMAL) for empty in ([], "", np.array([]))],
    ],
)
def test_a_bad_sequence_is_named(model, y, message):
    with pytest.raises(ValueError, match=message):
        hv.log_likelihood(model, y)


def test_the_bad_one_of_many_sequences_is_named():
    with pytest.raises(ValueError, match="Sequence 2: Unknown symbol 7 at t = 1"):
        hv.decode(W, [0, 1], [7])
    with pytest.raises(ValueError, match=r"Sequence 2: .*empty"):
        hv.decode(W, np.array([0]), np.array([], int))
    with pytest.raises(ValueError, match="No sequence"):
        hv.log_likelihood(W)


@pytest.mark.parametrize("T", [5, 200])
@pytest.mark.parametrize(
    "symbols", [(0, 1, 2), (3, 1, 2), (-5, 10**12, 0), "abc", "名\0😀", ("$$", "<b>", "动词")]
)
def test_every_kind_of_sequence_gives_one_answer(symbols, T):
    codes = np.random.default_rng(0).integers(3, size=T)
    model, y = W.replace(symbols=symbols), [symbols[k] for k in codes]
    kinds = [y, tuple(y), iter(y), np.array(y, dtype=object), np.repeat(np.array(y, dtype=object), 2)[::2]]
    kinds += ["".join(y)] if isinstance(symbols, str) else [np.array(y), np.array(y)[:, None]]
    assert {hv.log_likelihood(model, kind) for kind in kinds} == {hv.log_likelihood(W, codes)}
    assert hv.forward(model, y).observations == y


@pytest.mark.parametrize("repeats", [1, 40])
@pytest.mark.parametrize("gap", [None, np.nan, np.float32("nan"), ""])
@pytest.mark.parametrize(
    ("model", "seen"), [(WEATHER, "Walk"), (W, 1), (COUNTS, 3), (NORMAL, 0.5), (PLANE, [1, 2])]
)
def test_a_gap_has_a_factor_of_one(model, seen, gap, repeats):
    result = hv.forward(model, [seen, gap] * repeats)
    assert result.observations == [seen, None] * repeats and not result.log_emissions[1::2].any()
    assert result.log_likelihood == pytest.approx(hv.log_likelihood(model, ([seen, None] * repeats)[:-1]))


def test_a_masked_entry_is_a_gap():
    assert hv.forward(NORMAL, np.ma.array([1.0, 9.0], mask=[0, 1])).observations == [1.0, None]


@pytest.mark.parametrize("model", [W, COUNTS, NORMAL])
@pytest.mark.parametrize("dtype", [int, float, np.uint32, np.uint8])
def test_a_result_does_not_follow_the_callers_array(model, dtype):
    y = (np.arange(100) % 3).astype(dtype)
    results, expected = [hv.forward(model, y), hv.forward(model, y[:, None])], hv.log_likelihood(model, y)
    run = hv.baum_welch(model, y, max_iter=0)
    y[:] = 0
    assert [result.log_likelihood for result in results] == [expected] * 2
    assert run.counts(0).log_likelihood == expected
    with pytest.raises(ValueError, match="read-only"):
        results[0].alpha[0, 0] = 1


def test_encoded_sequences_are_read_again_for_another_alphabet():
    (y,) = hv.baum_welch(W, [0, 0, 2], max_iter=0).sequences
    assert y == [0, 0, 2] and y[-1] == 2 and y[1:] == [0, 2]
    assert hv.log_likelihood(W.replace(symbols=[2, 1, 0]), y) == hv.log_likelihood(W, [2, 2, 0])


def test_a_table_of_ones_own_scores():
    y = ["Walk", None, "Clean"]
    model, table = WEATHER.replace(emission=LogLikelihoods(2)), hv.forward(WEATHER, y).log_emissions
    assert hv.viterbi(model, table).path == hv.viterbi(WEATHER, y).path
    assert_allclose(hv.posterior(model, table).gamma, hv.posterior(WEATHER, y).gamma)
    assert hv.log_likelihood(model.replace(transition=I2), [[0, -np.inf], [-np.inf, 0]]) == -np.inf
    assert hv.log_likelihood(model, [[-np.inf, -np.inf]]) == -np.inf
    with pytest.raises(ValueError, match="t = 2 is nan"):
        hv.viterbi(model, [[0, 0], [0, np.nan]])


def test_a_family_of_ones_own():
    class Shifted(Emission):
        def log_likelihoods(self, values):
            return -((values[:, None] - self.centres) ** 2) / 2 - np.log(2 * np.pi) / 2

    class Doubled(hv.Categorical):
        def log_likelihoods(self, values):
            return super().log_likelihoods(values) + np.log(2)

    ours, theirs = (NORMAL.replace(emission=e) for e in (Shifted(centres=[0, 1]), hv.Gaussian([0, 1], 1)))
    fits = [
        hv.baum_welch(model, [0.2, None, 3, 1], freeze="emission", max_iter=3) for model in (ours, theirs)
    ]
    assert_allclose(fits[0].log_likelihoods, fits[1].log_likelihoods)
    with pytest.raises(ValueError, match="freeze"):
        hv.baum_welch(ours, [0.2])
    doubled = W.replace(emission=Doubled(W.emission.probabilities))
    assert hv.log_likelihood(doubled, [0, 1]) == pytest.approx(hv.log_likelihood(W, [0, 1]) + np.log(4))


@pytest.mark.parametrize("family", ["categorical", "gaussian"])
def test_a_changed_copy_does_not_inherit_a_models_logs(family):
    model = random_hmm(np.random.default_rng(0), 2, family)
    y = hv.sample(model, 50, seed=0).observations
    assert_allclose(hv.viterbi(model, y).log_delta, hv.viterbi(model.permute([1, 0]), y).log_delta[:, ::-1])
