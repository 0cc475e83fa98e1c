"""The controls of the tagging views."""

from subjects import FLIES, TINY, session, told


def test_typing_a_sentence_opens_on_its_least_certain_word():
    player = session(FLIES.tag("time flies"))
    player.act("sentence", "Time flies like an arrow")
    assert "“like” is tagged preposition, with probability 58.4%" in told(player)
    player.act("entry", ["emission", 2, 2, "0.95"])
    assert player.view.subject.tags[2] == "verb"


def test_the_box_keeps_the_sentence_as_typed():
    player = session(FLIES.tag("time flies"))
    player.act("sentence", "Time's arrow flies ❤️.")
    player.act("entry", ["emission", 2, 2, "0.95"])
    assert player.view.controls(0)[0].value == "Time's arrow flies ❤️."
    assert player.view.subject.words == ("Time", "'s", "arrow", "flies", "❤️", ".")


def test_from_a_word_to_its_spelling_and_back():
    player = session(TINY.tag("the frog"), 1)
    player.act("spelling", 1)
    assert "ending in -og" in told(player)
    player.act("word", " dog ")
    assert "“dog” itself" in told(player)
    player.act("reset", None)
    assert player.view.subject.words == ("the", "frog")


def test_a_renamed_word_follows_into_the_sentence():
    player = session(FLIES.tag("Time flies,  banana an time"))
    tags, symbols = player.view.subject.tags, FLIES.model.symbols
    player.act("rename", ["symbols", symbols.index("time"), "fruit"])
    player.act("rename", ["symbols", symbols.index("an"), "a"])
    assert player.view.subject.text == "fruit flies,  banana a fruit"
    assert player.view.subject.tags == tags
