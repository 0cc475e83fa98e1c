"""Latin letters to kana, by the rules of a Japanese keyboard's input method."""

import re
import unicodedata

import jaconv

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


def readings(text: str) -> list[str]:
    """The kana of a text, however it was typed: in romaji, at half width, or with separate voicing marks.

    Before a vowel, nn may be meant in two ways, and then both are returned. In print, kinnen is きんねん.
    On a keyboard nn is always ん, so it is きんえん. The keyboard's comes first if another nn shows its use.
    """
    if (
        romaji := unicodedata.normalize("NFC", text).lower().translate(str.maketrans(_LONG_VOWELS))
    ).isascii():
        text = re.sub(r"(?<!\d)[.,~]|[.,~](?!\d)|[][]", lambda mark: _MARKS[mark[0]], romaji)
    keyboard, printed = (_as_kana(text, nn) for nn in ("nn", "n'n"))
    return list(
        dict.fromkeys([keyboard, printed] if re.search("nn(?![aiueo])", text) else [printed, keyboard])
    )


def _as_kana(text: str, nn: str) -> str:
    """The text without spaces, with each word of romaji in hiragana, reading `nn` for nn before a vowel."""

    def convert(word: re.Match[str]) -> str:
        letters = re.sub("(?<!n)nn(?=[aiueo])", nn, word[0])
        letters = re.sub(r"([^aiueon'-])(?=\1)|t(?=ch)", "っ", letters)
        letters = re.sub("m(?=[bp])", "ん", letters)  # as in shimbun
        kana = _SYLLABLE.sub(lambda syllable: _KANA[syllable[0]], letters)
        return word[0] if re.search("[a-z]", kana) else kana

    text = re.sub("(?<![A-Za-z])[a-z][a-z'-]*", convert, text)
    return unicodedata.normalize("NFC", jaconv.h2z("".join(text.split())))
