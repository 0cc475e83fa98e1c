import gzip
import operator
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmviz as hv
from hmmviz.applications import gc_model, gc_shares, segment
from hmmviz.applications.genome import segmentation

RANDOM = np.random.default_rng(0)
RICH, POOR = ("".join(RANDOM.choice(list(bases), 300)) for bases in ("GGGGCCCCAT", "AAAATTTTGC"))


def test_regions_tile_the_sequence_and_bed_counts_from_zero(tmp_path):
    found = segment(RICH + POOR)
    found.write_bed(tmp_path / "a.bed")
    first, second = (line.split("\t") for line in (tmp_path / "a.bed").read_text().splitlines())
    cut = int(first[2])
    assert abs(cut - 300) < 10
    gc = sum(base in "GC" for base in (RICH + POOR)[:cut]) / cut
    assert first == ["sequence", "0", str(cut), "GC-rich", str(round(1000 * gc))]
    assert second[:4] == ["sequence", str(cut), "600", "AT-rich"]


def test_a_fasta_file_as_people_save_it(tmp_path):
    path = tmp_path / "my genes.fa"
    path.write_bytes(
        f"\ufeff>one a note\r\n{RICH.lower()}\r\n\r\n>two\r\n{POOR.replace('T', 'U')}\r\n".encode()
    )
    clean = segment({"one": RICH, "two": POOR})
    assert segment(path).regions == segment(str(path)).regions == clean.regions
    assert [(region.record, region.state) for region in clean.regions] == [
        ("one", "GC-rich"),
        ("two", "AT-rich"),
    ]


def test_fasta_that_is_pasted_packed_or_oddly_saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = f">NC_1.1 a note\n{RICH}\n{POOR}\n"
    Path("genome.fna.gz").write_bytes(gzip.compress(text.encode()))
    Path("genome").write_text(text)
    Path("wide.fa").write_text(text, "utf-16")
    for found in (*map(segment, [text, "genome.fna.gz", "genome"]), segment("wide.fa", encoding="utf-16")):
        assert found.records == {"NC_1.1": RICH + POOR}
    Path("cut.gz").write_bytes(gzip.compress(text.encode())[:-12])
    with pytest.raises(ValueError, match="not a whole gzip file"):
        segment("cut.gz")


def test_n_is_missing():
    found = segment({"known": RICH + "NNNRY" + POOR, "blank": "N" * 50}, gc_model(0.8, 0.2), max_iter=0)
    gapped = [*RICH, *[None] * 5, *POOR]
    assert found.run.log_likelihood == pytest.approx(hv.log_likelihood(found.model, gapped))
    assert {region.record for region in found.regions} == {"known"}
    assert found.regions[-1].end == 605
    assert np.isnan(found.gc(np.array([300]), np.array([305]))).all()


@pytest.mark.parametrize("seed", range(12))
def test_the_state_called_gc_rich_is_the_richer(seed):
    bases = "".join(np.random.default_rng(seed).choice(list("ACGT"), 60))
    rich, poor = gc_shares(segment(bases, max_iter=60).model)
    assert rich >= poor


@pytest.mark.parametrize(
    ("dna", "cause"),
    [
        ("MKVLE", "'L' at position 4"),
        ("", "no bases"),
        ("NNN", "missing"),
        ({"a b": "ACGT"}, "one word"),
        (["A", "C"], "string of bases"),
        ("A" * 1001, "limit"),
    ],
    ids=range(6),
)
def test_bad_input(dna, cause, monkeypatch):
    monkeypatch.setattr(segmentation, "MOST_BASES", 1000)
    with pytest.raises(ValueError, match=cause):
        segment(dna)


def dna(*parts, seed=0):
    """Random bases, from (share of G and C, length) pairs."""
    random = np.random.default_rng(seed)
    return "".join(
        "".join(random.choice(list("ACGT"), n, p=np.r_[1 - gc, gc, gc, 1 - gc] / 2)) for gc, n in parts
    )


def assert_true_labels(found):
    """Count each region's bases afresh, and hold its label against the count."""
    shares = defaultdict(list)
    for record, start, end, state, gc in found.regions:
        bases = found.records[record][start:end].replace("N", "")
        assert gc == pytest.approx((bases.count("G") + bases.count("C")) / len(bases))
        shares[state].append(gc)
    if not found.has_regions:
        assert list(shares) == ["uniform"]
        assert "no regions" in repr(found)
    elif "GC-rich" in shares:
        assert set(shares) == {"GC-rich", "AT-rich"}
        assert min(shares["GC-rich"]) > 0.5 > max(shares["AT-rich"])
    else:
        assert set(shares) == {"higher-GC", "lower-GC"}
        assert min(shares["higher-GC"]) > max(shares["lower-GC"])
    assert (np.diff(found.run.log_likelihoods) > -1e-6).all()


@pytest.mark.parametrize("width", [300, 2000, 5000, 20_000])
def test_labels_are_true_along_lambda(phage, width):
    (bases,) = phage.records.values()
    for start in range(1000, len(bases) - width, 3340):
        found = segment(bases[start : start + width])
        assert_true_labels(found)
        assert [0, *(region.end for region in found.regions)] == [*(r.start for r in found.regions), width]


def test_lambdas_left_arm_is_one_piece(phage):
    (bases,) = phage.records.values()
    assert segment(bases[1000:21_000]).bed() == "sequence\t0\t20000\tuniform\t572\n"


@pytest.mark.parametrize("seed", range(6))
def test_chance_makes_no_regions(seed):
    assert not segment(dna((0.15 * (seed + 1), 10 * 4**seed), seed=seed)).has_regions


@pytest.mark.parametrize(
    "bases", ["A" * 500, "G", "GA" * 300, "CAG" * 200, "A" * 300 + "T" * 300, "GN" * 50], ids=range(6)
)
def test_repeats_and_strand_bias_make_no_regions(bases):
    found = segment(bases)
    assert [region[1:4] for region in found.regions] == [(0, len(bases), "uniform")]


PIECES = st.one_of(
    st.builds(operator.mul, st.text("ACGTN", min_size=1, max_size=6), st.integers(1, 150)),
    st.builds(lambda gc, n: dna((gc, n)), st.floats(0, 1), st.integers(1, 400)),
    st.integers(1, 5000).map(lambda n: "N" * n),
)


@given(st.lists(st.lists(PIECES, min_size=1, max_size=5), min_size=1, max_size=3), st.booleans())
def test_labels_are_true_of_any_dna(records, given_start):
    named = {str(k): "A" + "".join(pieces) for k, pieces in enumerate(records)}
    assert_true_labels(segment(named, gc_model(0.3, 0.6, 5) if given_start else None, max_iter=30))


@pytest.mark.parametrize(
    ("sea", "island", "names"),
    [
        (0.4, 0.7, ("AT-rich", "GC-rich")),
        (0.15, 0.4, ("lower-GC", "higher-GC")),
        (0.8, 0.58, ("higher-GC", "lower-GC")),
    ],
)
def test_one_island_in_a_long_sequence_is_found(sea, island, names):
    found = segment(dna((sea, 40_000), (island, 500), (sea, 40_000)))
    assert [region.state for region in found.regions] == [*names, names[0]]
    assert found.regions[1][1:3] == pytest.approx((40_000, 40_500), abs=60)


def test_a_gap_of_any_length_is_no_region():
    found = segment(dna((0.3, 5000), (0.7, 100)) + "N" * 20_000 + dna((0.7, 100), (0.3, 5000)))
    assert_true_labels(found)


def test_lambda_against_hmmlearn_on_strong_and_weak_bases(phage):
    """Tying G to C and A to T is the same as reading two symbols, and tossing a coin for the base."""
    (bases,), start = phage.records.values(), phage.run.models[0]
    codes = np.array([[base in "GC"] for base in bases], int)
    peer = peer_from(start, phage.run.n_updates, params="te")
    peer.emissionprob_ = np.column_stack([1 - gc_shares(start), gc_shares(start)])
    peer.fit(codes)
    assert phage.run.log_likelihood == pytest.approx(peer.score(codes) - 48_502 * np.log(2), abs=1e-4)
    assert np.array_equal(phage.path(), peer.predict(codes))
    assert_true_labels(phage)
    assert (len(phage.regions), phage.model.states) == (9, ("GC-rich", "AT-rich"))


def test_a_model_with_other_names_is_fitted_freely(phage):
    (bases,), start = phage.records.values(), phage.run.models[0].replace(states=["one", "two"])
    found, codes = segment(bases, start), np.array([["ACGT".index(base)] for base in bases])
    peer = peer_from(start, found.run.n_updates).fit(codes)
    assert found.run.log_likelihood == pytest.approx(peer.score(codes), abs=1e-4)
    assert np.array_equal(found.path(), peer.predict(codes))
    assert (len(found.regions), found.model.states) == (7, ("one", "two"))


def peer_from(start, updates, **options):
    peer = pytest.importorskip("hmmlearn.hmm").CategoricalHMM(
        2, n_iter=updates, tol=-np.inf, init_params="", implementation="scaling", **options
    )
    peer.startprob_, peer.transmat_, peer.emissionprob_ = map(
        np.array, (start.start, start.transition, start.emission.probabilities)
    )
    return peer


def test_a_start_the_wrong_way_round_is_turned_in_every_model(monkeypatch):
    monkeypatch.setattr("hmmviz.learning.run.HISTORY", 0)  # Most models must then be replayed.
    straight, turned = (
        segment(RICH + POOR, gc_model(*shares), max_iter=12, tol=None) for shares in [(0.6, 0.4), (0.4, 0.6)]
    )
    assert turned.regions == straight.regions
    for ours, theirs in zip(turned.run.models, straight.run.models, strict=True):
        assert ours.states == theirs.states
        assert gc_shares(ours) == pytest.approx(gc_shares(theirs))
