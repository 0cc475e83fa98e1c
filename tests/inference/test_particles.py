"""The particle filter, against the exact filter."""

import numpy as np
import pytest

import hmmviz as hv

UMBRELLA = hv.examples.umbrella()
RARE = hv.HMM(symbols="ab", start=[1 - 1e-9, 1e-9], transition=np.eye(2), emission=[[1, 0], [0.5, 0.5]])


@pytest.mark.parametrize("name", ["umbrella", "weather", "splice_site", "earthquakes"])
def test_many_particles_come_near_the_exact_belief(name):
    model, y = getattr(hv.examples, name)()
    run, exact = hv.particle_filter(model, y[:10], n=40_000, seed=1), hv.forward(model, y[:10])
    np.testing.assert_allclose(run.filtered, exact.filtered, atol=0.03)
    np.testing.assert_allclose([run.tally(each) / run.n for each in run.moved], exact.predicted, atol=0.03)
    np.testing.assert_allclose(run.errors, np.abs(run.filtered - exact.filtered).sum(axis=1) / 2, atol=1e-9)


def test_the_error_falls_as_one_over_the_root_of_n():
    few, many = (
        np.mean([hv.particle_filter(*UMBRELLA, n, seed).errors for seed in range(40)]) for n in (30, 3000)
    )
    assert 7 < few / many < 14


@pytest.mark.parametrize("seed", range(5))
def test_particles_take_only_possible_moves_and_only_the_living_are_copied(seed):
    trip = hv.applications.Maze(noise=0).wander(15, seed)
    run = hv.particle_filter(trip.model, trip.readings, 3000, seed)
    assert run.died_at is None and (trip.model.transition[run.particles[:-1], run.moved[1:]] > 0).all()
    assert all(np.isin(run.particles[t], run.moved[t][run.weights[t] > 0]).all() for t in range(16))
    shorter = hv.particle_filter(trip.model, trip.readings[:5], 3000, seed)
    assert (shorter.particles == run.particles[:5]).all()


def test_a_run_that_dies_says_when_and_holds_no_nan():
    run = hv.particle_filter(RARE, "aaba", n=50, seed=0)
    assert run.died_at == 2 and "all dead at t = 3" in repr(run)
    assert run.filtered == pytest.approx(np.array([[1, 0], [1, 0], [0, 0], [0, 0]]))
    assert (run.particles[2:] == -1).all() and run.errors[2:].tolist() == [1, 1]


def test_an_outlier_whose_densities_underflow_kills_no_one():
    model = hv.HMM(start=[0.5, 0.5], transition=np.full((2, 2), 0.5), emission=hv.Gaussian([0, 1], 1.0))
    assert hv.particle_filter(model, [0, 1e4], seed=0).filtered[1] == pytest.approx([0, 1])


def test_a_run_can_be_repeated_from_its_seed():
    run = hv.particle_filter(*UMBRELLA)
    assert (hv.particle_filter(*UMBRELLA, seed=run.seed).moved == run.moved).all()


@pytest.mark.parametrize(
    ("options", "words"),
    [({"n": 0}, "n must"), ({"n": 10**9}, "fewer particles"), ({"seed": -1}, "seed must")],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(ValueError, match=words):
        hv.particle_filter(*UMBRELLA, **options)


def test_the_table_of_forward_has_the_predictions_even_where_they_underflow():
    table = hv.forward(*UMBRELLA).table()
    assert [*table.rows()][2][table.header.index("predicted(rain)")] == pytest.approx(6.9 / 11)
    table = hv.forward(RARE, "a" * 1200).table()
    assert [*table.rows()][-1][table.header.index("log_predicted(1)")] == pytest.approx(
        np.log(1e-9) - 1199 * np.log(2)
    )


def test_resampling_draws_what_numpys_choice_would():
    run, rng = hv.particle_filter(*UMBRELLA, n=500, seed=4), np.random.default_rng(4)
    for moved, weights, particles in zip(run.moved, run.weights, run.particles, strict=True):
        rng.random(run.n)  # the move
        assert (particles == rng.choice(moved, run.n, p=weights)).all()
