"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

import hmmviz as hv

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.setenv("HMMVIZ_DATA", str(hv.datasets.folder().resolve()))  # so that nothing is downloaded
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    try:
        for example in examples(page):
            exec(compile(example, page.name, "exec"), names)
    except hv.datasets.MissingData as error:
        pytest.skip(str(error))
    assert names.get("hv") is hv


def test_links_lead_to_files():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\(([^):#]+)[)#]", page.read_text("utf-8"))
    ]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_manual_names_every_public_name_and_the_readme_every_page():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    assert [name for name in hv.__all__ if not re.search(rf"(`|hv\.){name}\b", manual)] == []
    assert all(getattr(hv, name) for name in hv.__all__)
    assert [page.name for page in PAGES[2:] if f"docs/{page.name}" not in PAGES[0].read_text("utf-8")] == []
