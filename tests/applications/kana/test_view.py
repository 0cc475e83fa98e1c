"""The controls of the lattice's view."""

import pytest
from pictures import words
from subjects import LECTURE, session, told


def test_the_lattice_sums_maximises_and_follows_an_edit():
    player = session(LECTURE.lattice("へんなじがでる"), 4)
    assert "max[0.144 × 0.7, 0.024 × 0.7] × 1 = 0.1008" in told(player)
    player.act("combine", "sum")
    assert "[0.144 × 0.7 + 0.024 × 0.7] × 1 = 0.1176" in told(player)
    player.act("entry", ["transition", 1, 3, "0.5"])
    player.act("kana", "henna jiga deru")
    assert "It has 自我 where the runner-up has 字・が" in told(player)
    assert "変な自我出る" in words(player.view)


def test_a_renamed_word_keeps_its_place_in_the_lattice():
    player = session(LECTURE.lattice("へんなじがでる"), -1)
    shares = [each.share for each in player.view.candidates]
    twice = [["symbols", 1, "文字"]] * 2
    for rename in [*twice, ["symbols", 4, "ガ"], ["states", 1, "n"], ["symbols", 2, "字"]]:
        player.act("rename", rename)
        assert [each.share for each in player.view.candidates] == pytest.approx(shares)
    assert [each.text for each in player.view.candidates] == [
        "変な文字ガ出る",
        "変な字ガ出る",
        "変な自我出る",
    ]
    player.act("rename", ["symbols", 1, "絵/え"])
    player.act("kana", "henna e ga deru")
    assert player.view.subject.text == "変な絵ガ出る"
