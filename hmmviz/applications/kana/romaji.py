"""Latin letters to kana, by the rules of a Japanese keyboard's input method."""

import re
import unicodedata

# What each consonant gives before a, i, u, e and o. A dot marks a pair that gives nothing.
_ROWS = {
    "": "あいうえお",
    "k": "かきくけこ",
    "g": "がぎぐげご",
    "s": "さしすせそ",
    "z": "ざじずぜぞ",
    "t": "たちつてと",
    "d": "だぢづでど",
    "n": "なにぬねの",
    "h": "はひふへほ",
    "b": "ばびぶべぼ",
    "p": "ぱぴぷぺぽ",
    "m": "まみむめも",
    "y": "や.ゆ.よ",
    "r": "らりるれろ",
    "w": "わ.う.を",
    "wy": ".ゐ.ゑ.",
    "c": "かしくせこ",
}
# Consonants that give a kana and then a small one. Some give the kana alone before its own vowel.
_GLIDES = {f"{consonant}y": _ROWS[consonant][1] for consonant in "kgsztdnhbpmr"}
_GLIDES |= {"cy": "ち", "jy": "じ", "vy": "ゔ", "fy": "ふ", "th": "て", "dh": "で"}
_ROUNDED = {"kw": "く", "gw": "ぐ", "sw": "す", "zw": "ず", "tw": "と", "dw": "ど", "hw": "ふ"}
_OWN_I = {"sh": "し", "ch": "ち", "j": "じ"}
_OWN_U = {"ts": "つ", "f": "ふ", "v": "ゔ", "q": "く", "wh": "う"}
_SMALL = {"": "ぁぃぅぇぉ", "y": "ゃぃゅぇょ", "k": "ヵ..ヶ.", "t": "..っ..", "ts": "..っ..", "w": "ゎ...."}

_KANA = {
    consonant + vowel: stem + ending
    for stems, endings in [
        *(({consonant: ""}, row) for consonant, row in _ROWS.items()),
        *(({"x" + consonant: "", "l" + consonant: ""}, row) for consonant, row in _SMALL.items()),
        (_GLIDES, "ゃぃゅぇょ"),
        (_ROUNDED, "ぁぃぅぇぉ"),
        (_OWN_I, ["ゃ", "", "ゅ", "ぇ", "ょ"]),
        (_OWN_U, ["ぁ", "ぃ", "", "ぇ", "ぉ"]),
    ]
    for consonant, stem in stems.items()
    for vowel, ending in zip("aiueo", endings, strict=True)
    if ending != "."
}
_KANA |= {"ye": "いぇ", "wi": "うぃ", "we": "うぇ", "hwyu": "ふゅ", "-": "ー"}
_KANA |= {"t'i": "てぃ", "t'u": "とぅ", "t'yu": "てゅ", "d'i": "でぃ", "d'u": "どぅ", "d'yu": "でゅ"}
_KANA |= dict.fromkeys(["n", "nn", "n'", "xn"], "ん")
_SYLLABLE = re.compile("|".join(sorted(_KANA, key=len, reverse=True)))

_LONG_VOWELS = dict(zip("āīūēōâîûêô’", ["aa", "ii", "uu", "ee", "ou"] * 2 + ["'"], strict=True))
_MARKS = {".": "。", ",": "、", "[": "「", "]": "」", "~": "〜"}
_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|['’＇－-])*")
_WORD_AMONG_KANA = re.compile("(?<![A-Za-z])[a-z][a-z'-]*")  # Capitals among kana are a name, as in NASA.


def readings(text: str) -> list[str]:
    """The kana of a text, however it was typed: in romaji, at half width, or with separate voicing marks.

    Before a vowel, nn may be meant in two ways, and then both are returned. In print, kinnen is きんねん.
    On a keyboard nn is always ん, so it is きんえん. That comes first if the text also has an nn with no
    vowel after it, which only a keyboard needs. Likewise mm is んま in print, as in samma, and っま on a
    keyboard.
    """
    import jaconv

    text, words = unicodedata.normalize("NFC", text), _WORD_AMONG_KANA
    if _plain(text).isascii():
        text = re.sub(r"(?<!\d)[.,~]|[.,~](?!\d)|[][]", lambda mark: _MARKS[mark[0]], text)
        words = _WORD
    keyboard, printed = (
        unicodedata.normalize("NFC", jaconv.h2z("".join(words.sub(read, text).split())))
        for read in (lambda word: _as_kana(word[0], False), lambda word: _as_kana(word[0], True))
    )
    on_keyboard = re.search("nn(?![aiueo])", _plain(text))
    return list(dict.fromkeys([keyboard, printed] if on_keyboard else [printed, keyboard]))


def _plain(text: str) -> str:
    """Letters as `_KANA` has them: in lower case, at half width, and with each long vowel spelt out."""
    return unicodedata.normalize("NFKC", text).lower().translate(str.maketrans(_LONG_VOWELS))


def _as_kana(word: str, printed: bool) -> str:
    """A word of romaji in hiragana. Any other word stays as it was typed."""
    letters = _plain(word)
    if printed:
        letters = re.sub("(?<!n)nn(?=[aiueo])", "n'n", letters).replace("mm", "n'm")
    letters = re.sub(r"([^aiueon'-])(?=\1)|t(?=ch)", "っ", letters)
    letters = re.sub("m(?=[bp])", "ん", letters)  # as in shimbun
    kana = _SYLLABLE.sub(lambda syllable: _KANA[syllable[0]], letters)
    return word if re.search("[a-z]", kana) else kana


def hiragana(text: str) -> str:
    """The text with its katakana as hiragana."""
    import jaconv  # It is loaded late, because drawing a lattice must not need it.

    return jaconv.kata2hira(text)
