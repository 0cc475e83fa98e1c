import matplotlib.pyplot as plt
import pytest
from cases import AWKWARD, CASES, DIARY, WEATHER, random_model, subjects
from pictures import assert_legible, faults, texts, words

import hmmviz as hv
from hmmviz.drawing.view import view_of


@pytest.mark.parametrize("case", CASES)
def test_no_label_overlaps_or_is_cut_off(case):
    found = []
    for turn, (subject, options) in enumerate(subjects(*CASES[case]())):
        count = len(view_of(subject, **options))
        checks = [(count * 3 // 5, "en"), (-(turn % 2), ("zh", "ja")[len(case) % 2])]
        for step, language in checks[: 1 if case.endswith("states") else 2]:
            figure = hv.plot(subject, step, language=language, **options)
            found += [(type(subject).__name__, options, step, fault) for fault in faults(figure)]
    assert not found


def test_the_lectures_examples_are_in_large_type():
    for example in (hv.examples.weather(), hv.examples.time_flies()):
        for subject, options in subjects(*example):
            assert_legible(subject, -1, smallest=10, bare=True, **options)


@pytest.mark.parametrize("label", AWKWARD)
def test_labels_are_drawn_as_typed(label):
    model = random_model(2, 2, states=[label, "other"], symbols=["x", label])
    for subject in (model, hv.forward(model, [label, "x"]), hv.paths(model, [label, "x"])):
        drawn = "".join(words(subject, bare=True)).replace(" ", "")
        assert drawn.count(label.replace(" ", "")) >= 2


def test_plot_leaves_pyplot_alone():
    before = plt.get_fignums()
    figure = hv.plot(hv.forward(WEATHER, DIARY))
    assert isinstance(figure, plt.Figure)
    assert plt.get_fignums() == before


def test_plot_draws_in_the_users_axes_whatever_their_style():
    with plt.rc_context({"font.family": "serif", "font.size": 30, "text.usetex": False}):
        figure = plt.Figure((6, 6), layout="constrained")
        top, bottom = figure.subplots(2)
        assert hv.plot(hv.forward(WEATHER, DIARY), ax=top) is figure
        hv.plot(hv.backward(WEATHER, DIARY), ax=bottom)
    assert "0.02904" in [text.get_text() for text in top.texts]
    assert len(texts(figure)) > len(top.texts)
    assert not faults(figure)


def test_bad_options_are_named():
    result = hv.forward(WEATHER, DIARY)
    for options, message in [
        ({"step": 9}, "steps 0 to 8"),
        ({"step": 1.5}, "no step 1.5"),
        ({"language": "fr"}, "'en', 'zh', 'ja'"),
        ({"scale": "Log"}, "'raw', 'scaled', 'log'"),
        ({"view": "xi"}, "has the views"),
        ({"colour": "red"}, "no option 'colour'"),
    ]:
        with pytest.raises(ValueError, match=message):
            hv.plot(result, **options)
    with pytest.raises(ValueError, match="no picture of a list"):
        hv.plot(DIARY)
    with pytest.raises(ValueError, match="1 true states for 4"):
        hv.plot(hv.posterior(WEATHER, DIARY), view="decoders", true_states=["Rainy"])
