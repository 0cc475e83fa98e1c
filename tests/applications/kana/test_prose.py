"""What lesson 8 claims in its prose, where no cell prints it."""


def test_the_kana_to_try(converter):
    assert converter.convert("nihon no shuto ha toukyou dearu") == "日本の首都は東京である"
    assert converter.convert("kokodehakimonowonugu") == "ここでは着物をぬぐ"
    assert not converter.convert("kyou ha ii tenki desu").startswith("今日は")
    doctor = converter.lattice("kare ha isha ni natta")
    best, rival = ([doctor.words[i].end for i in each.words] for each in doctor.candidates(2))
    assert doctor.text == "彼は医者になった"
    assert best != rival
