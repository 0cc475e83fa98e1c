"""Telling a function that is still to be written from one that is finished, whether right or wrong."""

import ast
import dis
import linecache
from collections.abc import Iterator, Mapping
from itertools import pairwise
from types import CodeType
from typing import Any

import numpy as np

_IDLE = {"RESUME", "NOP", "LOAD_CONST", "RETURN_CONST", "RETURN_VALUE"}


def is_stub(code: CodeType) -> bool:
    """Whether a function does nothing but return None or `...`."""
    return all(
        step.opname in _IDLE and ("CONST" not in step.opname or step.argval in (None, ...))
        for step in dis.get_instructions(code)
    )


def returns_a_value(code: CodeType) -> bool:
    """Whether every way out of a function is a `return` of something other than a plain None."""
    steps = [(step.opname, step.argval) for step in dis.get_instructions(code)]
    plain = ("LOAD_CONST", None), ("RETURN_VALUE", None)
    return ("RETURN_CONST", None) not in steps and plain not in pairwise(steps)


def holds_blank(value: Any) -> bool:
    """Whether a `...` has found its way into a result."""
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.tolist()
    if isinstance(value, list | tuple | set | Mapping):
        return any(map(holds_blank, value.values() if isinstance(value, Mapping) else value))
    return value is ...


def blank_line(code: CodeType, values: bool) -> int | None:
    """The first line of a function on which a `...` stands for a statement or, with `values`, for a value."""
    try:
        tree = ast.parse("".join(linecache.getlines(code.co_filename)))
    except SyntaxError:
        return None
    last = max(line or 0 for _, _, line in code.co_lines())
    return min((n for n in _blanks(tree, values) if code.co_firstlineno <= n <= last), default=None)


def _is_dots(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value is ...


def _blanks(node: ast.AST, values: bool) -> Iterator[int]:
    """A `...` is no blank in an index, a type, a default, an `is` test or an exception handler."""
    children = list(ast.iter_child_nodes(node))
    match node:
        case ast.Expr(value) if _is_dots(value):
            yield node.lineno
        case ast.Constant() if values and _is_dots(node):
            yield node.lineno
        case ast.Subscript(value):
            children = [value]
        case ast.arguments() | ast.ExceptHandler() | ast.Compare(ops=[ast.Is() | ast.IsNot()]):
            children = []
        case ast.FunctionDef(body=body):
            # Nor is the `...` of a stub, where the code has been written under it.
            first, *rest = body[bool(ast.get_docstring(node)) :] or body
            left_over = len(rest) > 1 and isinstance(first, ast.Expr) and _is_dots(first.value)
            children = [*rest] if left_over else [first, *rest]
    for child in children:
        yield from _blanks(child, values)
