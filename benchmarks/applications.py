"""Accuracy and time of the four applications on their test splits: `python benchmarks/applications.py`.

It needs the data sets (`hmmviz fetch`) and hmmlearn. Times are CPU seconds on one thread, the best of
three after a first call. `held_out` compares settings, on training data alone.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from hmmlearn.hmm import GaussianHMM
from threadpoolctl import threadpool_limits

from hmmviz import applications as apps
from hmmviz import datasets
from hmmviz.applications.tagging import spelling

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from rooms import ROOMS, in_a_room


def timed(name: str, job: Callable[[], Any], repeats: int = 3) -> tuple[Any, float]:
    result, times = job(), []
    for _ in range(repeats):
        began = time.process_time()
        job()
        times.append(time.process_time() - began)
    print(f"  {name}: {min(times):.3g} s")
    return result, min(times)


def tagging() -> None:
    train, test = datasets.ewt("dev"), datasets.ewt("test")
    tagger, _ = timed("train", lambda: apps.Tagger.train(train))
    timed("tag the test split", lambda: tagger.evaluate(test))
    timed("tag one sentence", lambda: tagger.tag("They can book a flight to Zanzibar today.").confidence)
    print("  most frequent tag:", apps.most_frequent_tag(train, test))
    print("  spelling alone:", tagger.evaluate(test, context=False))
    print("  HMM:", tagger.evaluate(test))
    print("  HMM, known words:", tagger.evaluate(test, known=True))
    print("  HMM, new words:", tagger.evaluate(test, known=False))


def conversion() -> None:
    train, test = datasets.kyoto("train"), datasets.kyoto("test")
    converter, _ = timed("train", lambda: apps.Converter.train(train))
    timed(
        "30 kana, 5 candidates", lambda: converter.lattice("こうつうきかんをりようするひと" * 2).candidates()
    )
    for name, convert in {
        "most frequent spelling": apps.most_frequent_spelling(train),
        "lattice, one state": apps.Converter.train(train, lambda _: "word").convert,
        f"lattice, {converter.model.n_states} states": converter.convert,
    }.items():
        print(f"  {name}: {apps.character_accuracy(convert, test):.2%} of characters")


def genome() -> None:
    bases = datasets.lambda_phage()
    for copies in (1, 100):
        dna = bases * copies
        timed(f"fit and decode {len(dna):,} bases", lambda dna=dna: apps.segment(dna).regions, 1)


def peer_models(examples: dict[str, list[np.ndarray]], n_states: int) -> dict[str, GaussianHMM]:
    """hmmlearn from the same starts, for as many iterations."""
    models = {}
    for word, tables in examples.items():
        start = apps.left_to_right(tables, n_states)
        model = models[word] = GaussianHMM(n_states, n_iter=8, tol=-np.inf, init_params="")
        model.startprob_, model.transmat_ = start.start.copy(), start.transition.copy()
        model.means_, model.covars_ = start.emission.means.copy(), start.emission.variances.copy()
        model.fit(np.concatenate(tables), list(map(len, tables)))
    return models


def speech() -> None:
    train, test = datasets.digits("train"), datasets.digits("test")
    tables, hearing = timed("features of 2,700 recordings", lambda: list(map(apps.features, train)))
    examples: dict[str, list[np.ndarray]] = {}
    for recording, table in zip(train, tables, strict=True):
        examples.setdefault(str(recording.word), []).append(table)
    for n_states in (5, 16):
        recogniser, ours = timed(f"{n_states} states", lambda n=n_states: apps.Recogniser.fit(examples, n))
        print("   ", recogniser.evaluate(test))
        peers, theirs = timed(f"hmmlearn, {n_states} states", lambda n=n_states: peer_models(examples, n), 1)
        scores = [[model.score(apps.features(each)) for model in peers.values()] for each in test]
        right = np.array(list(peers))[np.argmax(scores, axis=1)] == [each.word for each in test]
        print(f"    {right.mean():.2%} right; our training takes {ours / theirs:.2f} of its time,", end=" ")
        print(f"or {(ours + hearing) / (theirs + hearing):.2f} with the features on both sides")
    timed("recognise one recording", lambda: recogniser.recognise(test[0]))


def rooms() -> None:
    recogniser, test = apps.Recogniser.train(datasets.digits("train")), datasets.digits("test")
    for name, room in ROOMS.items():
        print(f"  {name}:", recogniser.evaluate(in_a_room(each, **room)[0] for each in test))


def held_out() -> None:
    sentences = datasets.ewt("dev")
    folds = [range(k * len(sentences) // 5, (k + 1) * len(sentences) // 5) for k in range(5)]
    for weight in (0.5, 2, 8, 32):
        with patch.dict(spelling.WEIGHTS, suffix=weight):
            taggers = [apps.Tagger.train(sentences[: f.start] + sentences[f.stop :]) for f in folds]
        scores = [t.evaluate(sentences[f.start : f.stop]) for t, f in zip(taggers, folds, strict=True)]
        accuracy = sum(score.correct for score in scores) / sum(score.total for score in scores)
        print(f"  tagger, five folds of dev, suffix weight {weight}: {accuracy:.2%}")
    recordings = datasets.digits("train")
    kept, held = [r for r in recordings if r.take >= 15], [r for r in recordings if r.take < 15]
    for n_states in (1, 5, 8, 12, 16, 20):
        print(
            f"  digits, takes 5-14, {n_states} states:", apps.Recogniser.train(kept, n_states).evaluate(held)
        )
    for speaker in sorted({r.speaker for r in recordings}):
        recogniser = apps.Recogniser.train(r for r in recordings if r.speaker != speaker)
        print(
            f"  digits, {speaker} unheard:",
            recogniser.evaluate(r for r in recordings if r.speaker == speaker),
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        for application in (tagging, conversion, genome, speech, rooms, held_out):
            print(application.__name__)
            application()
