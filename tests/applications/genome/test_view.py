"""What the genome's view says, and its controls."""

import numpy as np
from pictures import words
from subjects import DNA, SUBJECTS, session, told

from hmmviz.applications import (
    segment,
)


def test_dna_with_no_regions_is_told_so():
    player = session(SUBJECTS["no regions"](), -1)
    assert "No regions are found" in told(player)
    assert "no regions" in player.view.heading
    assert not any("rich" in word for word in words(player.view))


def test_the_genome_zooms_to_single_bases_and_back():
    player = session(segment({"a": DNA, "b": DNA[:90]}, max_iter=2))
    for name, value, window in [
        ("zoom", [0.5, 0.2], (401, 600)),
        ("move", "later", (501, 700)),
        ("move", "in", (581, 620)),
        ("move", "in", (591, 610)),
        ("move", "out", (551, 650)),
        ("centre", [1, 0], (901, 1000)),
        ("move", "earlier", (851, 950)),
        ("move", "whole", (1, 1000)),
        ("typed", "1,000", (981, 1000)),
        ("typed", "900..1.000", (900, 1000)),
        ("typed", "２００～１ ０００", (200, 1000)),
        ("typed", "11 – 40", (11, 40)),
    ]:
        player.act(name, value)
        assert player.view.window == window
    assert DNA[10:40] in "".join(words(player.view))
    player.act("record", "b")
    assert (player.view.record, player.view.window) == ("b", None)


def test_unknown_bases_get_no_name_and_no_share():
    found = segment("N" * 500 + "GGGCA" * 100 + "AATTC" * 100)
    region, gap = (words(found, window=(1, last)).count("GC-rich") for last in (1000, 400))
    assert gap == region - 1
    shares = found.gc(np.array([401, 450]), np.array([501, 550]), fewest=50)
    assert np.isnan(shares[0]) and shares[1] == 0.8


def test_a_narrow_curve_numbers_its_iterations():
    assert {"200", "400"} <= set(words(segment(DNA, max_iter=490, tol=None), window=(701, 1000)))
