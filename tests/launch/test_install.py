"""start.py with a real pip, a small project and an index on disk, in a folder that cp1252 cannot spell."""

import os
import shutil
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n# {}'
BACKEND = """\
import shutil

def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    shutil.copy("course-1-py3-none-any.whl", wheel_directory)
    return "course-1-py3-none-any.whl"
"""


def write_wheel(folder, name, needs="", code=""):
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / f"{name}-1-py3-none-any.whl", "w") as wheel:
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n"
        wheel.writestr(f"{name}-1.dist-info/METADATA", metadata + (needs and f"Requires-Dist: {needs}\n"))
        wheel.writestr(f"{name}-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{name}-1.dist-info/RECORD", "")
        if code:
            wheel.writestr("hmmviz.py", code)


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    """Runs start.py for a project that needs one package."""
    index, root = tmp_path_factory.mktemp("index"), tmp_path_factory.mktemp("start") / "講義 资料"
    # As with numba on an Intel Mac, the newest release has no wheel. These sources cannot be built.
    write_wheel(index / "compiled", "compiled", code="print('Running')")
    write_wheel(index / "pip", "pip")
    (index / "unbuilt").mkdir()
    for name in ("compiled", "unbuilt"):
        (index / name / f"{name}-2.tar.gz").touch()
    for folder in index.iterdir():
        links = "".join(f'<a href="{path.name}">{path.name}</a>' for path in folder.iterdir())
        (folder / "index.html").write_text(f"<!DOCTYPE html>{links}", encoding="utf-8")
    root.mkdir()
    shutil.copy(Path(__file__).parents[2] / "start.py", root)
    (root / "backend.py").write_text(BACKEND, encoding="utf-8")

    def run(needs, address=None):
        (root / "pyproject.toml").write_text(PYPROJECT.format(needs), encoding="utf-8")
        write_wheel(root, "course", needs)
        variables = {
            name: value for name, value in os.environ.items() if not name.startswith(("PIP_", "PYTHON"))
        } | {
            "PYTHONIOENCODING": "cp1252",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": address or index.as_uri(),
            "PIP_RETRIES": "0",
            "no_proxy": "127.0.0.1",
        }
        return subprocess.run(
            [sys.executable, "start.py"], cwd=root, env=variables, capture_output=True, encoding="cp1252"
        )

    return run


def test_an_older_wheel_is_preferred_to_newer_source(start):
    result = start("compiled")
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "Running"), result.stderr
    assert "UnicodeEncodeError" not in result.stderr


def test_a_missing_wheel_is_named_with_what_to_do(start):
    result = start("unbuilt>=1")
    assert result.returncode == 1
    assert "unbuilt has no wheel" in result.stderr and "Python 3.13" in result.stderr
    assert "network" not in result.stderr


def test_an_index_that_does_not_answer_is_blamed_on_the_network(start):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = start("unbuilt", f"http://127.0.0.1:{deaf.getsockname()[1]}")
    assert result.returncode == 1
    assert "Check the network" in result.stderr and "no wheel" not in result.stderr
