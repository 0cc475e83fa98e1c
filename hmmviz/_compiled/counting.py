"""`range` in a few instructions. numba's takes a hundred, to work out its length and refuse a step of 0."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, register_model, type_callable

from hmmviz._compiled.registers import INDEX


class Counter(types.SimpleIteratorType):
    """The address of the next number, and then the stop and the step."""

    def __init__(self) -> None:
        super().__init__("Counter", types.int64)


@register_model(Counter)
class _CounterModel(models.StructModel):
    def __init__(self, manager: Any, counter: Counter) -> None:
        fields = [("place", types.CPointer(types.int64)), ("stop", types.int64), ("step", types.int64)]
        super().__init__(manager, counter, fields)


def count(*bounds: int) -> range:
    return range(*bounds)


type_callable(count)(lambda context: lambda first, second=None, step=None: Counter())


@lower_builtin(count, types.VarArg(types.Integer))
def _begin(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    given = [context.cast(builder, *pair, types.int64) for pair in zip(values, signature.args, strict=True)]
    start, stop = given[:2] if len(given) > 1 else (INDEX(0), given[0])
    step = given[2] if len(given) > 2 else INDEX(1)
    return cgutils.make_anonymous_struct(builder, [cgutils.alloca_once_value(builder, start), stop, step])


@lower_builtin("iternext", Counter)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, b: Any, signature: Any, values: Any, result: Any) -> None:
    place, stop, step = cgutils.unpack_tuple(b, values[0], 3)
    now, rises = b.load(place), b.icmp_signed(">", step, INDEX(0))
    result.set_valid(b.select(rises, b.icmp_signed("<", now, stop), b.icmp_signed(">", now, stop)))
    result.yield_(now)
    b.store(b.add(now, step, flags=["nsw"]), place)
