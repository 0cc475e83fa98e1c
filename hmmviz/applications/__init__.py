"""Four uses of hidden Markov models on real data: tagging, kana-kanji conversion, a genome and speech."""

from hmmviz.applications.composition import gc_model, gc_shares
from hmmviz.applications.confusions import Confusions
from hmmviz.applications.genome import Region, Segmentation, segment
from hmmviz.applications.kana import (
    Converter,
    character_accuracy,
    illustrative_converter,
    most_frequent_spelling,
)
from hmmviz.applications.lattice import Candidate, Lattice
from hmmviz.applications.letters import Letters, learn_letters
from hmmviz.applications.sound import features, synthetic_words
from hmmviz.applications.speech import Recogniser, Recognition, left_to_right
from hmmviz.applications.spelling import Guess, Vocabulary
from hmmviz.applications.tagger import Retraining, Tagger, Tagging, most_frequent_tag, tokenize

__all__ = [
    "Candidate",
    "Confusions",
    "Converter",
    "Guess",
    "Lattice",
    "Letters",
    "Recogniser",
    "Recognition",
    "Region",
    "Retraining",
    "Segmentation",
    "Tagger",
    "Tagging",
    "Vocabulary",
    "character_accuracy",
    "features",
    "gc_model",
    "gc_shares",
    "illustrative_converter",
    "learn_letters",
    "left_to_right",
    "most_frequent_spelling",
    "most_frequent_tag",
    "segment",
    "synthetic_words",
    "tokenize",
]
