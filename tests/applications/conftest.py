"""Real data, and what is trained on it, shared by the tests. Nothing here downloads."""

import pytest

from hmmviz import datasets
from hmmviz.applications import Converter, Recogniser, Tagger, segment, synthetic_words


def on_disk(name, load):
    if not datasets.available(name):
        pytest.skip(f"the data set {name!r} is not on disk: run `hmmviz fetch`")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HMMVIZ_DATA", str(datasets.folder()))
        return load()


@pytest.fixture(scope="session")
def ewt():
    return on_disk("ewt", lambda: {split: datasets.ewt(split) for split in ("dev", "test")})


@pytest.fixture(scope="session")
def kyoto():
    return on_disk("kyoto", lambda: {split: datasets.kyoto(split) for split in ("train", "dev", "test")})


@pytest.fixture(scope="session")
def digits():
    return on_disk("digits", lambda: {split: datasets.digits(split) for split in ("train", "test")})


@pytest.fixture(scope="session")
def alice():
    return on_disk("alice", datasets.alice)


@pytest.fixture(scope="session")
def phage():
    return on_disk("lambda", lambda: segment(datasets.lambda_phage()))


@pytest.fixture(scope="session")
def tagger(ewt):
    return Tagger.train(ewt["dev"])


@pytest.fixture(scope="session")
def converter(kyoto):
    return Converter.train(kyoto["train"])


@pytest.fixture(scope="session")
def recogniser(digits):
    return Recogniser.train(digits["train"])


@pytest.fixture(scope="session")
def robot():
    return Recogniser.train(synthetic_words(), n_states=4)
