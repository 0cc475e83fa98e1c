"""Every lesson has the agreed shape, and every solution passes its check."""

import ast
import linecache
import re
from pathlib import Path

import nbformat
import pytest

import hmmviz as hv

LESSONS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


def cells_of(path):
    return nbformat.read(path, as_version=4).cells


def is_exercise(cell):
    return "exercise" in cell.metadata.get("tags", [])


def solution(cell):
    return re.search(r"<summary>Solution</summary>.*?```python\n(.*?)```", cell.source, re.DOTALL)[1]


def run(source, names):
    """Run a cell, and return the value of its last line."""
    filename = f"<cell {hash(source)}>"  # Jupyter keeps each cell's source in the same way.
    linecache.cache[filename] = len(source), None, source.splitlines(keepends=True), filename
    body = ast.parse(source).body
    last = body.pop().value if isinstance(body[-1], ast.Expr) else ast.Constant(None, lineno=1, col_offset=0)
    exec(compile(ast.Module(body, []), filename, "exec"), names)
    return eval(compile(ast.Expression(last), filename, "eval"), names)


def test_the_course_has_its_eleven_lessons():
    assert [path.name[:2] for path in LESSONS] == [f"{number:02}" for number in range(1, 12)]


@each_lesson
def test_a_lesson_has_predictions_and_exercises(path):
    cells = cells_of(path)
    predictions = [cell.source for cell in cells if "**Predict" in cell.source]
    assert len(predictions) >= 2
    assert all(text.count("<details>") >= 2 for text in predictions)
    exercises = [place for place, cell in enumerate(cells) if is_exercise(cell)]
    assert len(exercises) >= 4
    for number, place in enumerate(exercises, 1):
        assert f"### Exercise {number}" in cells[place - 1].source
        assert "<summary>Hint" in cells[place + 1].source
    assert any("## Summary" in cell.source for cell in cells)


@each_lesson
def test_no_exercise_is_right_as_it_stands_and_every_solution_is(path, tmp_path, monkeypatch):
    notebook = nbformat.read(path, as_version=4)
    if not all(map(hv.datasets.available, notebook.metadata.get("hmmviz", {}).get("data", []))):
        pytest.skip("its data is not on disk: run `hmmviz fetch`")
    monkeypatch.setenv("HMMVIZ_DATA", str(hv.datasets.folder().resolve()))
    monkeypatch.chdir(tmp_path)
    names, cells = {"__name__": "__main__"}, notebook.cells
    for place, cell in enumerate(cells):
        if is_exercise(cell):
            verdict = run(cell.source, names)
            assert not verdict and (verdict.kind == "not attempted") == ("..." in cell.source), cell.source
            verdict = run(solution(cells[place + 1]), names)
            assert verdict.ok, (cells[place - 1].source, verdict.message)
        elif cell.cell_type == "code":
            run(cell.source, names)


def test_the_learners_library_is_about_forty_lines():
    functions = {}
    for path in LESSONS[1:4]:
        cells = cells_of(path)
        for place in (place for place, cell in enumerate(cells) if is_exercise(cell)):
            tree = ast.parse(solution(cells[place + 1]))
            functions |= {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    library = [
        functions[name] for name in ("forward", "backward", "viterbi", "posterior", "m_step", "baum_welch")
    ]
    assert 35 <= sum(node.end_lineno - node.lineno + 1 for node in library) <= 45
