import json
import sys
import urllib.error
import urllib.request

import browser
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from hmmviz.cli import main
from hmmviz.cli.working_copy import RECORD, update_working_copy
from hmmviz.export import notebooks


def write(path, source, **metadata):
    nbformat.write(new_notebook(cells=[new_code_cell(source, id="a")], metadata=metadata), path)


def sources(folder):
    return {path.name: notebooks.read(path).cells[0].source for path in folder.glob("*.ipynb")}


@pytest.fixture
def folders(tmp_path):
    course, mine = tmp_path / "course", tmp_path / "my lessons"
    course.mkdir()
    write(course / "01.ipynb", "first")
    (course / "conftest.py").touch()
    assert update_working_copy(course, mine) == []
    assert sorted(path.name for path in mine.iterdir()) == [RECORD, "01.ipynb"]
    return course, mine


def test_an_untouched_lesson_follows_the_course_even_after_being_opened(folders):
    course, mine = folders
    write(mine / "01.ipynb", "first", language_info={"name": "python", "version": "3.14"})
    write(course / "01.ipynb", "second")
    assert update_working_copy(course, mine) == ["Updated 01.ipynb"]
    assert sources(mine) == {"01.ipynb": "second"}


def test_an_edited_lesson_gets_each_new_version_beside_it_once(folders):
    course, mine = folders
    write(mine / "01.ipynb", "my work")
    assert update_working_copy(course, mine) == []
    write(course / "01.ipynb", "second")
    assert len(update_working_copy(course, mine)) == 1
    write(mine / "01-new.ipynb", "more work")
    assert update_working_copy(course, mine) == []
    write(course / "01.ipynb", "third")
    update_working_copy(course, mine)
    assert sources(mine) == {"01.ipynb": "my work", "01-new.ipynb": "more work", "01-new2.ipynb": "third"}
    (mine / "01-new2.ipynb").unlink()
    update_working_copy(course, mine)
    assert len(sources(mine)) == 2


def test_saved_outputs_are_work_too(folders):
    course, mine = folders
    ran = notebooks.read(mine / "01.ipynb")
    ran.cells[0].outputs.append(nbformat.v4.new_output("stream", text="my result"))
    nbformat.write(ran, mine / "01.ipynb")
    write(course / "01.ipynb", "second")
    update_working_copy(course, mine)
    assert notebooks.read(mine / "01.ipynb") == ran


def test_damage_to_the_record_or_a_lesson_loses_nothing(folders):
    course, mine = folders
    (mine / RECORD).write_text("{")
    (mine / "01.ipynb").write_text('{"cells": [half')
    update_working_copy(course, mine)
    assert (mine / "01.ipynb").read_text() == '{"cells": [half'
    (mine / "01.ipynb").unlink()
    update_working_copy(course, mine)
    assert sources(mine)["01.ipynb"] == "first"


def test_errors_are_one_line(tmp_path, capsys):
    (tmp_path / "file").touch()
    for folder in (tmp_path / "file", notebooks.course_folder()):
        assert main(["lab", str(folder), "--copy-only"]) == 1
        [line] = capsys.readouterr().err.splitlines()
        assert line.startswith("hmmviz lab: ") and folder.name in line


@pytest.mark.parametrize("app", ["lab", "notebook"])
def test_the_server_is_private_opens_the_first_lesson_and_saves_stills(tmp_path, app):
    config, folder = tmp_path / "config", tmp_path / "my lessons"
    config.mkdir()
    # A user's own settings, which would drop the token and move the server to another loopback address.
    careless = {"ServerApp": {"ip": "127.0.0.2", "token": ""}, "IdentityProvider": {"token": ""}}
    (config / "jupyter_server_config.json").write_text(json.dumps(careless))
    command = [sys.executable, "-m", "hmmviz", "lab", str(folder), *["--notebook"] * (app == "notebook")]
    code = "import hmmviz as hv\nhv.show(hv.HMM(start=[1], transition=[[1]], emission=[[1]]))"
    env = {"JUPYTER_CONFIG_PATH": str(config)}
    with browser.chromium() as tabs, browser.jupyter(folder, app, env=env, command=command) as server:
        address = f"http://127.0.0.1:{server.port}"
        assert f"{notebooks.lessons()[0].name}?token={server.token}" in server.log.read_text()
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{address}/api/contents")

        page = tabs.new_page()
        name = browser.open_notebook(page, server, [code])
        browser.run_all(page)
        page.locator(".hmmviz-player").wait_for()
        browser.save_notebook(page)
        [output] = notebooks.read(folder / name).cells[0].outputs
        assert set(output.data) == {"image/png", "text/plain"}
