"""Set up hmmviz in .venv beside this file, then run it.

    python start.py             open the lessons in JupyterLab
    python start.py test ...    run the tests; further arguments go to pytest
    python start.py ...         run any hmmviz command, such as `site OUT` or `--help`

This file uses only the standard library, and only syntax that an old Python 3 can parse.
"""

import hashlib
import io
import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import sysconfig
from contextlib import closing
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        "hmmviz needs Python 3.11 or later, and this is Python " + sys.version.split()[0] + ".\n"
        "Get a newer one from https://www.python.org/downloads/ and run start.py with it."
    )

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# Maps each installed requirement to the digest of pyproject.toml at the time. It is empty while an
# install is under way, so an empty one marks an environment that may hold half a package.
RECORD = VENV / "installed-by-start.json"
PIP = [str(PYTHON), "-m", "pip", "--disable-pip-version-check"]

NO_WHEEL = """\
The install failed: {package} has no wheel (a ready-made build) that suits this Python, {python}.
Python 3.13 has every wheel on Linux, on both kinds of Mac and on x86-64 Windows. Get it from
https://www.python.org/downloads/ (on Windows for Arm, the x86-64 one), delete .venv and run start.py with it.
Or, if you have compilers, build what is missing in {root}, and then run start.py again:
    {executable} -m pip install --prefer-binary -e "{requirement}\""""


def succeeds(*command: object, quiet: bool = False) -> bool:
    try:
        result = subprocess.run([str(word) for word in command], cwd=ROOT, capture_output=quiet)
    except OSError:
        return False
    if result.returncode < 0:
        raise KeyboardInterrupt  # killed, which is an interruption and not a clean failure
    return result.returncode == 0


def create_environment() -> None:
    """Make .venv. Only an environment that this script made is emptied first."""
    if RECORD.exists():
        RECORD.write_text("")
        for folder in VENV.iterdir():
            if folder.is_dir() and not folder.is_symlink():
                shutil.rmtree(folder)
    if not VENV.exists():
        VENV.mkdir()
        RECORD.write_text("")
    if not succeeds(sys.executable, "-m", "venv", VENV):
        sys.exit("Could not create .venv. On Debian and Ubuntu, install the package python3-venv first.")


def install(requirement: str, quiet: bool) -> str:
    """Install from wheels alone, so that nothing needs a compiler. Returns pip's errors, if it failed."""
    command = [*PIP, "install", "--only-binary=:all:", *["--quiet"] * quiet, "-e", requirement]
    encoding = sys.stdout.encoding
    variables = {**os.environ, "PYTHONIOENCODING": f"{encoding}:backslashreplace"}
    messages = ""
    with subprocess.Popen(
        command, cwd=ROOT, env=variables, stderr=subprocess.PIPE, encoding=encoding, errors="replace"
    ) as pip:
        for line in pip.stderr or ():
            print(line, end="", file=sys.stderr)
            messages += line
    if pip.returncode < 0:
        raise KeyboardInterrupt
    return (messages.strip() or f"exit status {pip.returncode}") if pip.returncode else ""


def diagnose(requirement: str, errors: str) -> str:
    """Say why an install failed, and what to do."""
    # pip reports a package that it could not look up just as one that has no wheel, so the index is asked.
    if not succeeds(*PIP, "index", "versions", "--retries=0", "pip", quiet=True):
        return "The install failed: pip cannot reach its package index. Check the network, and any proxy."
    missing = re.search(r"No matching distribution found for ([\w.-]+)|ResolutionImpossible", errors)
    if missing:
        return NO_WHEEL.format(
            package=missing[1] or "a package named above",
            python=f"{sys.version.split()[0]} on {sysconfig.get_platform()}",
            root=ROOT,
            executable=PYTHON.relative_to(ROOT),
            requirement=requirement,
        )
    reasons = re.findall(r"(?im)^error: (.*)", errors) or errors.splitlines()
    return f"The install failed, and pip's reason is: {reasons[-1]}\nPut that right, and run this again."


def prepare(requirement: str) -> None:
    """Install `requirement` in .venv, unless that was done since pyproject.toml last changed."""
    record = RECORD.read_text() if RECORD.exists() else "{}"
    if not record or not succeeds(PYTHON, "-c", "import pip", quiet=True):
        create_environment()
        record = "{}"
    installed = json.loads(record)
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if installed.get(requirement) == digest:
        return

    print(f"Installing hmmviz in {VENV}. This needs the network and takes a few minutes, once.", flush=True)
    RECORD.write_text("")
    errors = install(requirement, quiet=bool(installed))
    if not errors:
        installed.update({".": digest, requirement: digest})
        # pip points at the checkout by its full path. A relative one still holds after the folder is moved.
        for pointer in VENV.resolve().rglob("*hmmviz_course.pth"):
            pointer.write_text(os.path.relpath(ROOT, pointer.parent) + "\n", encoding="utf-8")
    RECORD.write_text(json.dumps(installed))
    if errors:
        sys.exit(diagnose(requirement, errors))


def run(arguments: list[str]) -> int:
    """Hand over to the environment's Python."""
    command = [str(PYTHON), *arguments]
    os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent), os.environ.get("PATH", os.defpath)])
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the child to answer
    return subprocess.call(command)


def main(arguments: list[str]) -> int:
    testing = arguments[:1] == ["test"]
    # SQLite serves as a file lock on every system, so that a second start waits for the first's install.
    with closing(sqlite3.connect(ROOT / ".venv.lock", timeout=3600)) as lock:
        lock.execute("BEGIN IMMEDIATE")
        prepare(".[test]" if testing else ".")
    if testing:
        os.chdir(ROOT)
        return run(["-m", "pytest", "--numprocesses=2", "--dist=loadfile", *arguments[1:]])
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help", "--version")):
        arguments = ["lab", str(ROOT / "my-lessons"), *arguments]
    return run(["-m", "hmmviz", *arguments])


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a path may hold letters that the terminal lacks
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("\nInterrupted. Run this again to finish setting up.")
    except (OSError, sqlite3.Error) as error:
        sys.exit(f"Could not set up hmmviz in {ROOT}: {error}")
