"""How nbval runs the lessons: in a scratch folder, and only where their data is on disk."""

import tempfile
from pathlib import Path

import pytest

from hmmviz import datasets
from hmmviz.export.notebooks import copy_companions, missing_data

SCRATCH = pytest.StashKey[tempfile.TemporaryDirectory]()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    lesson = item.parent
    if missing := missing_data(lesson.nb):
        pytest.skip(
            f"{lesson.name} needs data that is not on disk ({', '.join(missing)}): run `hmmviz fetch`"
        )
    yield  # nbval starts the lesson's kernel here
    item.output_timeout = 60  # nbval's 5 s is too short on a busy machine
    if SCRATCH not in lesson.stash:
        lesson.skip_compare += ("text/html",)  # it may embed a picture; its plain text is compared
        scratch = lesson.stash[SCRATCH] = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        lesson.addfinalizer(scratch.cleanup)
        copy_companions(lesson.path.parent, Path(scratch.name))
        data = str(datasets.folder().resolve())  # while HMMVIZ_DATA is set, nothing is downloaded
        for call in [f"chdir({scratch.name!r})", f"environ.update(HMMVIZ_DATA={data!r}, TQDM_DISABLE='1')"]:
            lesson.kernel.kc.execute_interactive(f"__import__('os').{call}", silent=True)
