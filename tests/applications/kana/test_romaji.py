"""Romaji. What a keyboard gives was checked against the rules in Mozc's romanji-hiragana.tsv."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmviz.applications import illustrative_converter
from hmmviz.applications.kana.romaji import readings

TABLE = """
konnya こんや  kinnyoubi きんようび  kin'youbi きんようび  kin’en きんえん  konnnyaku こんにゃく
konyakku こにゃっく  honnya ほんや  sinnbunn しんぶん  konnnichiha こんにちは  hoxn ほん
kannji かんじ  hon ほん  gyuunyuu ぎゅうにゅう  tixyuu ちゅう  pa-thi- ぱーてぃー
dhisuku でぃすく  twu-ru とぅーる  dwu どぅ  t'ikappu てぃかっぷ  dhuetto でゅえっと
webu うぇぶ  windou うぃんどう  who-ta- うぉーたー  wyi ゐ  wyebisu ゑびす  yesu いぇす
wo を  wu う  fairu ふぁいる  fyu-jon ふゅーじょん  hwyu ふゅ  vaiorin ゔぁいおりん
vu ゔ  qo-ta- くぉーたー  gwamu ぐぁむ  hulairu ふぁいる  huxairu ふぁいる  kiltute きって
kixtsute きって  kilyou きょう  ixtuxkegetu いっヶげつ  kulwa くゎ  tuduku つづく  hanadi はなぢ
zyazu じゃず  jyazu じゃず  jetto じぇっと  tyotto ちょっと  cyotto ちょっと  syasin しゃしん
maccha まっちゃ  matcha まっちゃ  zasshi ざっし  baggu ばっぐ  wwa っわ  camera かめら
ceci せし  mo-tsaruto もーつぁると  shefu しぇふ  chesu ちぇす  shimbun しんぶん  Tôkyô とうきょう
[hai],sou. 「はい」、そう。  ne~ ね〜  ｋｏｎｎｙａ こんや  ＲＡ－ＭＥＮ らーめん  NHKのnyu-su NHKのにゅーす
"""
WORDS = TABLE.split()


@pytest.mark.parametrize(("typed", "kana"), list(zip(WORDS[::2], WORDS[1::2], strict=True)), ids=WORDS[::2])
def test_a_word_as_a_keyboard_takes_it(typed, kana):
    assert readings(typed) == [kana]


def test_nn_before_a_vowel_has_the_reading_of_print_and_that_of_a_keyboard():
    assert readings("onna") == ["おんな", "おんあ"]
    assert readings("samma") == ["さんま", "さっま"]
    assert readings("tenninn") == ["てんいん", "てんにん"]
    assert illustrative_converter().lattice("konnya ha henna ji").kana == "こんやはへんなじ"


@pytest.mark.parametrize(
    ("typed", "text"),
    [("gennin", "原因"), ("rennai", "恋愛"), ("tennou", "天皇"), ("annai", "案内"), ("kinnyoubi", "金曜日")],
)
def test_the_dictionary_chooses_between_them(converter, typed, text):
    assert converter.convert(typed) == text


KEYS = {
    "あ": "a",
    "い": "i",
    "な": "na",
    "にゃ": "nya",
    "や": "ya",
    "ん": "nn",
    "った": "tta",
    "ー": "-",
    "ま": "ma",
}


@given(st.lists(st.sampled_from(list(KEYS)), min_size=1, max_size=8).filter(lambda kana: kana[0] != "ー"))
def test_whatever_is_typed_key_by_key_can_be_read_back(kana):
    assert "".join(kana) in readings("".join(map(KEYS.get, kana)))


@pytest.mark.parametrize("text", ["html", "NHK", "ＮＨＫ", "Smith", "kak", "don't", "3.5", "1,000", "3~5"])
def test_what_is_not_romaji_stays(text):
    assert readings(text) == [text]
