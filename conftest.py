"""hmmlearn has no wheels for the newest Pythons. Where it is absent, a test that imports it is skipped."""

import sys
from importlib.util import find_spec

import pytest


class SkipHmmlearn:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "hmmlearn":
            pytest.skip("hmmlearn is not installed", allow_module_level=True)


if find_spec("hmmlearn") is None:
    sys.meta_path.append(SkipHmmlearn)
