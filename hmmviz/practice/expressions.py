"""Arithmetic as a learner types it. It is parsed, and never run as code."""

import re

from hmmviz.explain.numbers import read_number
from hmmviz.explain.voice import Complaint

LONGEST = 300
_INNERMOST = re.compile(r"[(\[（]([^()\[\]（）]*)[)\]）]")
_SUBTRACTION = re.compile(r"(?<=[\d.%⁰¹²³⁴-⁹])\s*[-−－]")


def read_expression(text: str) -> float:
    """Read what `read_number` reads, and also differences and brackets: `(0.06*0.7 + 0.24*0.4) * 0.4`."""
    if len(text) > LONGEST:
        raise Complaint("practice.too_long", most=LONGEST)
    rest, found = text, 1
    try:
        while found:
            rest, found = _INNERMOST.subn(lambda inner: f" {_flat(inner[1])!r} ", rest)
        return _flat(rest)
    except Complaint as complaint:
        raise Complaint(complaint.key, text=text) from None


def _flat(text: str) -> float:
    return read_number(_SUBTRACTION.sub("+-1*", text))
