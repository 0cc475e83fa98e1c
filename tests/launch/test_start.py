"""start.py's decisions, with the slow commands that it runs replaced by a log. CI runs the real ones."""

import ast
import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def start(tmp_path):
    (tmp_path / "start.py").write_bytes((ROOT / "start.py").read_bytes())
    (tmp_path / "pyproject.toml").write_text("first")
    spec = importlib.util.spec_from_file_location("start", tmp_path / "start.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.log, module.pip_works = [], lambda: True

    def succeeds(*command, quiet=False):
        if "venv" in command:
            module.log.append("venv")
            module.PYTHON.parent.mkdir(exist_ok=True)
            module.PYTHON.touch()
        return module.PYTHON.exists()

    def install(requirement, quiet):
        module.log.append(requirement)
        return "" if module.pip_works() else "ERROR: No space left on device\n\nA hint."

    module.succeeds, module.install, module.run = succeeds, install, lambda arguments: arguments
    return module


def test_it_installs_only_what_is_new(start):
    assert start.main(["--port", "1"]) == [
        "-m",
        "hmmviz",
        "lab",
        str(start.ROOT / "my-lessons"),
        "--port",
        "1",
    ]
    assert start.main(["site", "out"]) == ["-m", "hmmviz", "site", "out"]
    start.prepare(".[test]")
    start.prepare(".[test]")
    assert start.log == ["venv", ".", ".[test]"]
    (start.ROOT / "pyproject.toml").write_text("second")
    start.prepare(".[test]")
    start.prepare(".")
    assert start.log[3:] == [".[test]"]


def test_an_interrupted_install_starts_afresh(start):
    def interrupt():
        (start.VENV / "half-a-package").mkdir()
        raise KeyboardInterrupt

    start.pip_works = interrupt
    with pytest.raises(KeyboardInterrupt):
        start.prepare(".")
    start.pip_works = lambda: True
    start.prepare(".")
    assert start.log == ["venv", ".", "venv", "."]
    assert not (start.VENV / "half-a-package").exists()


def test_a_failed_install_keeps_the_working_environment(start):
    start.prepare(".")
    start.pip_works = lambda: False
    with pytest.raises(SystemExit, match="reason is: No space left on device"):
        start.prepare(".[test]")
    start.prepare(".")
    assert start.log == ["venv", ".", ".[test]"]


def test_an_environment_that_the_user_made_is_not_emptied(start):
    (start.VENV / "their-package").mkdir(parents=True)
    start.prepare(".")
    assert (start.VENV / "their-package").exists()


def test_an_old_python_gets_a_message():
    ast.parse((ROOT / "start.py").read_text(encoding="utf-8"), feature_version=(3, 7))
    old = "import runpy, sys; sys.version_info = (3, 10); runpy.run_path('start.py')"
    result = subprocess.run([sys.executable, "-c", old], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 1 and result.stderr.startswith("hmmviz needs Python 3.11 or later")
