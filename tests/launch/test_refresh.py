import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from hmmviz.cli import main
from hmmviz.export import notebooks
from hmmviz.export.notebooks import WIDGET_VIEW

SHOW = (
    f"display({{{WIDGET_VIEW!r}: {{'model_id': 'a'}}, 'image/png': 'AAAA', 'text/plain': 'view'}}, raw=True)"
)


def test_the_committed_lessons_are_fresh_and_clean():
    found = {path.name: list(notebooks.faults(notebooks.read(path))) for path in notebooks.lessons()}
    assert {name: faults for name, faults in found.items() if faults} == {}, "run `hmmviz refresh`"


def test_refresh_stores_stills_and_gives_the_same_bytes_each_time(tmp_path):
    def write(name):
        cells = [new_markdown_cell("# 名詞"), new_code_cell(SHOW), new_code_cell(SHOW)]
        cells.append(new_code_cell("open('left.txt', 'w').close(); print(6 * 7)", metadata={"tags": ["a"]}))
        nbformat.write(new_notebook(cells=cells, metadata={"hmmviz": {"data": []}}), tmp_path / name)
        return tmp_path / name

    first, second = write("a.ipynb"), write("b.ipynb")
    assert main(["refresh", str(first), str(second)]) == 0
    assert first.read_bytes() == second.read_bytes()
    assert sorted(tmp_path.iterdir()) == [first, second]
    stored = notebooks.read(first)
    nbformat.validate(stored)
    assert stored.cells[1].outputs[0].data == {"image/png": "AAAA", "text/plain": "view"}
    assert (stored.cells[3].outputs[0].text, stored.cells[3].metadata) == ("42\n", {"tags": ["a"]})
    assert stored.metadata.hmmviz.data == []

    stored.cells[0].source = "New prose needs no run."
    assert list(notebooks.faults(stored)) == []
    stored.cells[3].source = "print(6 * 9)"
    assert list(notebooks.faults(stored)) == ["its code changed after it was last refreshed"]


def test_a_lesson_that_fails_is_named_and_left_alone(tmp_path, capsys):
    path = tmp_path / "a.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell(code) for code in ["x = 0", "", "1 / x", "x"]]), path)
    before = path.read_bytes()
    assert main(["refresh", str(path)]) == 1
    assert "a.ipynb failed in the cell that starts `1 / x`: ZeroDivisionError" in capsys.readouterr().out
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("output", "fault"),
    [
        (new_output("display_data", {WIDGET_VIEW: {}}), "holds a widget"),
        (new_output("error", ename="KeyError", evalue="", traceback=[]), "raised KeyError"),
        (new_output("stream", name="stderr", text="careful"), "stderr: careful"),
        (new_output("stream", text="Saved /home/me/a.pdf"), "/home/me/a.pdf"),
        (new_output("display_data", {"text/plain": r"'C:\\Users\\me'"}), "path of this machine"),
    ],
)
def test_outputs_that_are_unfit_to_commit(output, fault):
    notebook = new_notebook(cells=[new_code_cell("x", execution_count=1, outputs=[output])])
    notebook.metadata.hmmviz = {"code_digest": notebooks.code_digest(notebook)}
    [found] = notebooks.faults(notebook)
    assert fault in found


def test_saving_keeps_a_widget_that_has_no_still():
    bundles = [{WIDGET_VIEW: {}, "image/png": "AAAA"}, {WIDGET_VIEW: {}, "text/plain": "IntSlider()"}]
    content = {"metadata": {"widgets": {}}, "cells": [{"outputs": [{"data": data} for data in bundles]}]}
    notebooks.before_save({"type": "notebook", "content": content}, path="a.ipynb")
    assert [WIDGET_VIEW in data for data in bundles] == [False, True]
    assert content["metadata"] == {}
