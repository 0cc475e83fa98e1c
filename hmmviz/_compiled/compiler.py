"""The calls that turn a loop, or one of the textbook's recursions, into machine code."""

import inspect
import zlib
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hmmviz._compiled import operators, rows  # noqa: F401 (importing `operators` defines them)
from hmmviz._compiled.arrows import aligned
from hmmviz._compiled.counting import count
from hmmviz._compiled.kernel import WORDS
from hmmviz._compiled.optimiser import LightCompiler
from hmmviz._compiled.registers import ArrowTable, Layout, LogTable, Table

# numba renews its cache when a loop's own file changes. This renews it when the operations do.
_VERSION = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


def compile_loop(
    source: Any, writes: list[str], layout: Layout, example: tuple[Any, ...], variant: str = "", **names: Any
) -> Callable[..., Any]:
    """Compile `source` for rows of one layout and for arguments like `example`, or load it from the cache.

    `names` are further globals. `variant` must differ whenever they do.
    """
    called = (source.__globals__.get(name) for name in source.__code__.co_names)
    helpers = (f for f in called if isinstance(f, FunctionType) and f.__module__ == source.__module__)
    names = {helper.__name__: numba.njit(inline="always")(helper) for helper in helpers} | names
    # Machine code runs both kinds of loop alike, and numba refuses a `range` that is not Python's.
    used = tuple("all_at_once" if name == "range" else name for name in source.__code__.co_names)
    copy = FunctionType(
        source.__code__.replace(co_names=used), source.__globals__ | _for_layout(layout) | names
    )
    # Each has its own cache file.
    copy.__qualname__ = f"{source.__name__}{variant}_{layout.width}_{_VERSION:x}"
    signature = tuple(
        kind.copy(readonly=name not in writes, layout="C") if isinstance(kind, types.Array) else kind
        for name, kind in zip(inspect.signature(source).parameters, map(numba.typeof, example), strict=True)
    )
    # No loop makes an array, so none needs the reference counts of `_nrt`.
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
    options["pipeline_class"] = LightCompiler
    try:
        return numba.njit(signature, cache=True, **options)(copy)
    except (RuntimeError, OSError):  # Neither the package's folder nor the user's cache can be written.
        return numba.njit(signature, **options)(copy)


def _for_layout(layout: Layout) -> dict[str, Any]:
    """The names of `rows.py` whose meaning depends on the layout alone."""

    @intrinsic
    def as_rows(typing: Any, arrays: Any) -> Any:
        result = types.Tuple(
            [
                Table(layout, a.dtype, a.mutable) if isinstance(a, types.Array) else ArrowTable(layout)
                for a in arrays
            ]
        )

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pairs = zip(arrays, cgutils.unpack_tuple(builder, values[0]), strict=True)
            return context.make_tuple(builder, result, [_address(context, builder, *pair) for pair in pairs])

        return result(arrays), emit

    return {"as_rows": as_rows, "all_at_once": count, "call": _call}


def address_of(machine_code: Any, arguments: tuple[Any, ...], n_words: int) -> int:
    """Where a compiled loop begins. A call by address checks nothing, so the arguments are checked here."""
    (compiled,) = machine_code.overloads.values()
    for given, wanted in zip(map(numba.typeof, arguments), compiled.signature.args, strict=True):
        is_array = isinstance(given, types.Array)
        if (given.copy(readonly=not wanted.mutable) if is_array else given) != wanted:
            raise TypeError(f"{machine_code.__name__} takes {wanted}, not {given}.")
    fields = compiled.target_context.get_arg_packer(compiled.signature.args).argument_types
    bits = [64 if field.is_pointer else getattr(field, "width", 0) for field in fields]
    # Floats go in other registers, and some processors pack two narrow integers into one word.
    if not (n_words == len(bits) < WORDS and all(bits) and all(64 in pair for pair in pairwise(bits))):
        raise TypeError(f"The arguments of {machine_code.__name__} cannot be passed as words.")
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


@intrinsic
def _call(typing: Any, program: Any, row: Any) -> Any:
    """Call the address in a row's first word. The loop ignores the words beyond its own arguments."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(program)(context, builder, values[0]).data
        first = builder.gep(data, [builder.mul(values[1], values[1].type(WORDS))])
        address, *words = (builder.load(cgutils.gep(builder, first, k)) for k in range(WORDS))
        kinds, rules = (program.dtype,) * len(words), context.call_conv
        function = builder.inttoptr(address, rules.get_function_type(types.none, kinds).as_pointer())
        rules.call_function(builder, function, types.none, kinds, words)
        return context.get_dummy_value()

    return types.none(program, types.int64), emit


def _address(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    """Where an array's entries begin, or those of each array of `Arrows`."""
    if not isinstance(kind, types.Array):
        pairs = zip(kind, cgutils.unpack_tuple(builder, array), strict=True)
        return cgutils.make_anonymous_struct(builder, [_address(context, builder, *pair) for pair in pairs])
    return builder.bitcast(context.data_model_manager[kind].get(builder, array, "data"), cgutils.voidptr_t)


def compile_recursion(source: Any, layout: Layout, example: tuple[Any, ...]) -> Callable[..., None]:
    """Machine code for `source(edge, transition, emissions, trellis)`, which takes the same `Logs`."""
    sums_to_one = example[-1].sums_to_one

    @intrinsic
    def as_logs(typing: Any, logs: Any, second: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            table = context.make_helper(builder, signature.return_type)
            table.rows = _address(context, builder, logs, values[0])
            table.second = _address(context, builder, second, values[1])
            table.length = builder.extract_value(context.make_helper(builder, logs, values[0]).shape, 0)
            return table._getvalue()

        return LogTable(layout, sums_to_one)(logs, second), emit

    def arrays(edge: Any, transition: Any, emissions: Any, trellis: Any) -> tuple[Any, ...]:
        a = transition.logs
        return edge.logs[None].copy(), aligned(a), aligned(a.T), emissions.logs, trellis.logs, trellis.scales

    # numba renews its cache only when the file of `_fill` changes, so the recursion's file goes in the name.
    variant = f"_{source.__name__}_{sums_to_one}_{zlib.crc32(Path(inspect.getfile(source)).read_bytes()):x}"
    names = {"recursion": _inlined(source), "as_logs": as_logs}
    fill = compile_loop(_fill, ["table", "scales"], layout, arrays(*example), variant, **names)
    return lambda *logs: fill(*arrays(*logs))


def _inlined(function: Any) -> Any:
    """A function for numba to inline, together with the functions that it calls."""
    called = {name: function.__globals__.get(name) for name in function.__code__.co_names}
    names = {name: _inlined(each) for name, each in called.items() if isinstance(each, FunctionType)}
    copy = FunctionType(function.__code__, function.__globals__ | names | {"max_product": rows.max_plus})
    return numba.njit(inline="always")(copy)


recursion: Any  # `compile_recursion` supplies these two.
as_logs: Any


def _fill(edge: Any, a: Any, a_transposed: Any, b: Any, table: Any, scales: Any) -> None:
    recursion(as_logs(edge, edge)[0], as_logs(a, a_transposed), as_logs(b, b), as_logs(table, scales))  # noqa: F821
