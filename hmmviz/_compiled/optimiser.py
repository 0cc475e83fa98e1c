"""numba's compiler, less the work that our loops do not need. It takes about half as long.

numba has no options for this, so these classes replace some of its private methods. That is why
pyproject.toml gives numba an upper bound.
"""

from functools import cache
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering

HELPER = "_ZN5numba"  # How the name of one of numba's own functions begins, such as `max`.
WRAPPER = "_ZN7cpython"  # The same, for the function that unpacks Python's arguments.
NEEDLESS = {
    "inline_closure_likes",
    "inline_overloads",
    "nopython_rewrites",
    "ir_legalization",
    "annotate_types",
}


class _Library(JITCodeLibrary):
    """One light pass of LLVM. numba makes three, to find vectors and to drop reference counts."""

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.name.startswith(WRAPPER):
                function.attributes.update({"noinline", "optnone"})
            for each in (each for block in function.blocks for each in block.instructions):
                if isinstance(each, ir.CallInstr) and each.callee.name.startswith(HELPER):
                    each.attributes.add("alwaysinline")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = str(self.codegen.target_data)

    def _optimize_final_module(self) -> None:
        module, (simplifier, builder) = self._final_module, self.codegen._function_pass_manager(opt=1)
        before, after = (binding.create_new_module_pass_manager() for _ in range(2))
        before.add_always_inliner_pass()
        before.add_sroa_pass()
        before.run(module, builder)
        for function in module.functions:
            if not (function.is_declaration or function.name.startswith((HELPER, WRAPPER))):
                simplifier.run(function, builder)
        after.add_global_dead_code_eliminate_pass()  # An unused address would keep the loop out of the cache.
        after.run(module, builder)


class _Lower(Lower):
    """Finds an entry of a C-ordered array in a few instructions. An index must not be negative."""

    def lower_getitem(self, kind: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        if (place := self._place(array, index)) is None:
            return super().lower_getitem(kind, expression, array, index, signature)
        return self.context.cast(self.builder, self.builder.load(place), signature.return_type, kind)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> None:
        if (place := self._place(array, index)) is None:
            super().lower_setitem(array, index, value, signature)
        else:
            self.builder.store(self._cast_var(value, self.typeof(array.name).dtype), place)

    def _place(self, array: Any, index: Any) -> Any:
        b, kind, given = self.builder, self.typeof(array.name), self.typeof(index.name)
        kinds = given.types if (is_tuple := hasattr(given, "types")) else [given]
        is_plain = isinstance(kind, types.Array) and kind.layout == "C" and kind.dtype != types.boolean
        if not (is_plain and [isinstance(each, types.Integer) for each in kinds] == [True] * kind.ndim):
            return None
        fields, value, cell = self.context.data_model_manager[kind], self.loadvar(array.name), None
        indices = (
            cgutils.unpack_tuple(b, self.loadvar(index.name)) if is_tuple else [self.loadvar(index.name)]
        )
        for axis, pair in enumerate(zip(indices, kinds, strict=True)):
            i = self.context.cast(b, *pair, types.intp)
            cell = b.add(b.mul(cell, b.extract_value(fields.get(b, value, "shape"), axis)), i) if axis else i
        return b.gep(fields.get(b, value, "data"), [cell], inbounds=True)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(NativeLowering):
    _name, lowering_class = "hmmviz_lowering", _Lower


_Function: Any = types.Function
_search = _Function.get_call_type
_known = cache(lambda function, context, kinds: _search(function, context, kinds, {}))


def _call_type(function: Any, context: Any, kinds: Any, named: Any) -> Any:
    """numba would try every meaning of an operator anew, several times for each use."""
    return _search(function, context, kinds, named) if named else _known(function, context, tuple(kinds))


class LightCompiler(Compiler):
    """Pass as `pipeline_class`."""

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes[:] = [
            (_Lowering if kind is NativeLowering else kind, title)
            for kind, title in pipeline.passes
            if kind.name() not in NEEDLESS
        ]
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        _Function.get_call_type = _call_type  # numba holds its lock, so it compiles nothing else meanwhile.
        try:
            return super().compile_extra(function)
        finally:
            _Function.get_call_type = _search
