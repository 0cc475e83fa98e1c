import csv
import io
import runpy
from pathlib import Path

import pytest
from browser import chromium, jupyter, open_notebook, run_all
from pictures import assert_legible
from playwright.sync_api import expect

import hmmviz as hv

QUAKES = list(hv.examples.earthquakes().observations)
TABLE = "地区;Count\n" + "".join(f"{'东' if t < 60 else '西'};{count}\n" for t, count in enumerate(QUAKES))


def test_bic_chooses_the_published_fit_of_the_earthquakes():
    comparison = hv.compare([2, 1], QUAKES, emission="poisson", held_out=[QUAKES[:10]])
    one, two = comparison.scores
    assert (-one.log_likelihood, two.aic, two.bic) == pytest.approx((391.9189, 693.7574, 707.1216), abs=2e-3)
    assert comparison.n_states == 2
    assert two.held_out == pytest.approx(hv.log_likelihood(comparison.fits[2].best.model, QUAKES[:10]) / 10)
    for language in ("en", "zh", "ja"):
        assert_legible(comparison, language=language)
    for counts in (3, [], [0]):
        with pytest.raises(ValueError, match="states"):
            hv.compare(counts, QUAKES)


@pytest.mark.parametrize("text", ["a b b a a a b b b b 'c a", "3 1 4 1 5 9 2 6\n5 3 5 8 9"])
def test_the_downloaded_python_repeats_the_analysis(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bench = hv.workbench(text=text)
    files = dict(bench._download(name) for name in ("analysis.py", "model.json", "states.csv"))
    Path("again.py").write_bytes(files.pop("pasted-analysis.py"))
    assert runpy.run_path("again.py")["model"] == bench.model
    assert {name: Path(name).read_bytes() for name in files} == files


def test_bad_input_gets_a_message_and_keeps_the_last_fit(tmp_path):
    (tmp_path / "quakes.csv").write_text(TABLE, "utf-8")
    assert "Count" in hv.workbench(tmp_path / "quakes.csv", column="size").message
    assert "No such file" in hv.workbench(tmp_path / "other.csv").message
    bench = hv.workbench(tmp_path / "quakes.csv", column="count", by="地区", emission="poisson")
    assert bench.sequences == [QUAKES[:60], QUAKES[60:]]
    model = bench.model
    (tmp_path / "quakes.csv").write_text(TABLE + "西;2,5\n", "utf-8")
    bench.fit()
    assert "whole number" in bench.message
    assert bench.model is model


def test_from_upload_to_downloads_in_a_browser(tmp_path):
    expect.set_options(timeout=60_000)
    with chromium() as tabs, jupyter(tmp_path) as server:
        page = tabs.new_page()
        open_notebook(page, server, ["import hmmviz as hv\nbench = hv.workbench()"])
        run_all(page)
        status = page.locator("code[role=status]")

        def upload(content):
            page.locator(".jp-OutputArea input[type=file]").set_input_files(
                {"name": "quakes.csv", "mimeType": "text/csv", "buffer": content}
            )

        page.get_by_role("tab", name="Upload").click()
        upload(b"1\n" * 5_000_000)
        expect(status).to_contain_text("over the 9 MB")
        upload(TABLE.encode("gbk"))
        expect(status).to_contain_text("encoding='gbk'")
        page.get_by_text("Reading options").click()
        page.get_by_label("encoding=").fill("gbk")
        page.keyboard.press("Enter")
        page.get_by_label("Column").select_option(label="Count")
        page.get_by_label("Split by").select_option(label="地区")
        expect(status).to_contain_text("Read 2 sequences with 107 observations")
        page.get_by_label("Observations are").select_option(label="counts (Poisson)")
        page.get_by_role("button", name="Fit").click()
        player = page.locator(".hmmviz-player:visible")
        expect(player).to_contain_text("step 1 of 60")
        page.get_by_label("Sequence", exact=True).fill("2")
        page.keyboard.press("Enter")
        expect(player).to_contain_text("step 1 of 47")
        page.get_by_role("tab", name="How many states?").click()
        expect(player).to_contain_text("BIC is lowest")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download states").click()
        rows = list(csv.DictReader(io.StringIO(Path(download.value.path()).read_text("utf-8-sig"))))
        assert [int(row["observation"]) for row in rows] == QUAKES
        assert tabs.errors == tabs.blocked == []
