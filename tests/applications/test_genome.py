import gzip
from pathlib import Path

import numpy as np
import pytest

import hmmviz as hv
from hmmviz.applications import gc_model, gc_shares, genome, segment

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
    monkeypatch.setattr(genome, "MOST_BASES", 1000)
    with pytest.raises(ValueError, match=cause):
        segment(dna)


def test_lambda_against_hmmlearn(phage):
    (bases,), start = phage.records.values(), phage.run.models[0]
    codes = np.array([["ACGT".index(base)] for base in bases])
    peer = pytest.importorskip("hmmlearn.hmm").CategoricalHMM(
        2, n_iter=phage.run.n_updates, tol=-np.inf, init_params="", implementation="scaling"
    )
    peer.startprob_, peer.transmat_, peer.emissionprob_ = map(
        np.array, (start.start, start.transition, start.emission.probabilities)
    )
    peer.fit(codes)
    assert len(bases) == 48_502
    assert phage.run.log_likelihood == pytest.approx(peer.score(codes), abs=1e-4)
    assert np.array_equal(phage.path(), peer.predict(codes))
    assert len(phage.regions) == 7
