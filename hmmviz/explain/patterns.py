"""A symbol as a pattern, such as "α_t(i)" or "a_{i,j}", and the formula that it gives.

Its letters t, i, j, y and T are slots, for a time, two states, an observation and the last time.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from hmmviz.explain.formula import Formula, Part, Row, Script, Term, label, row, var

NAME = r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f′'])*"
_TOKEN = re.compile(rf"t ?[+−-] ?1(?!\d)|{NAME}|\d+|, |\S")


def filled(pattern: str, slots: Mapping[str, Part]) -> Row:
    """A pattern with its slots filled. A ValueError says what is wrong with one that cannot be read."""
    return _filled(pattern, tuple(slots.items()))


@lru_cache(1024)
def _filled(pattern: str, slots: tuple[tuple[str, Part], ...]) -> Row:
    return row(*_parts(iter(_tokens(pattern)), dict(slots)))


def slots_of(pattern: str) -> set[str]:
    """All that could be a slot of a pattern."""
    return {"t" if _is_shift(token) else token for token in _tokens(pattern)}


@lru_cache(512)
def _tokens(pattern: str) -> tuple[str, ...]:
    return tuple(_TOKEN.findall(_separated(pattern)))


def _separated(pattern: str) -> str:
    """Put a comma between two slots that are run together, as in a_{ij}, since names will fill them."""
    return re.sub(r"\b(ij|ji|ti|it)(?=})", lambda two: ",".join(two[0]), pattern)


def _parts(tokens: Iterator[str], slots: Mapping[str, Part], inner: bool = False) -> list[Part]:
    """Read tokens up to the brace that closes a group."""
    parts: list[Part] = []
    for token in tokens:
        if token == "}":
            if inner:
                return parts
            raise ValueError("a } closes nothing")
        if token not in "_^":
            parts.append(_atom(token, tokens, slots))
            continue
        if not parts or (after := next(tokens, "}")) in "_^}":
            raise ValueError(f"{token} must stand between a symbol and its script")
        base, script = row(parts.pop()).parts[0], row(_atom(after, tokens, slots))
        base = base if isinstance(base, Script) else Script(base)
        parts.append(base._replace(below=script) if token == "_" else base._replace(above=script))
    if inner:
        raise ValueError("a { is never closed")
    return parts


def _atom(token: str, tokens: Iterator[str], slots: Mapping[str, Part]) -> Part:
    if token == "{":
        return row(*_parts(tokens, slots, inner=True))
    if token in slots:
        return slots[token]
    if _is_shift(token) and "t" in slots:
        return _shifted(slots["t"], 1 if "+" in token else -1)
    if token == "exp":
        return "exp "
    if token[0].isalpha():
        return label(token) if token.isascii() and len(token) > 1 else var(token)
    return label(token) if token.isdigit() or token == "*" else token


def _is_shift(token: str) -> bool:
    return token[0] == "t" and token[-1] == "1"


def _shifted(time: Part, by: int) -> Formula:
    if isinstance(time, Term) and re.fullmatch(r"-?\d+", time.text):
        return label(int(time.text) + by)
    match time:
        case Row((base, Term("+" | "−" as sign), Term(amount))) if amount.isdigit():
            time, by = base, by + int(amount) * (1 if sign == "+" else -1)
    return row(time, "+" if by > 0 else "−", label(abs(by))) if by else row(time)


def leading(pattern: str) -> str:
    """The name that a pattern opens with."""
    return next((token for token in _tokens(pattern) if token[0].isalpha() and token != "exp"), "")


def renamed(pattern: str, names: Mapping[str, str]) -> str:
    """A pattern with some of its names changed."""
    return re.sub(NAME, lambda name: names.get(name[0], name[0]), _separated(pattern))
