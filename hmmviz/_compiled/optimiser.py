"""numba's compiler, with less work for LLVM.

numba optimises a function three times over, to find vectors and to drop reference counts. Our loops have
their vectors already, and count no references. One light pass leaves them as quick, and is far sooner done.
numba has no option for that, so this replaces two of its private methods.
"""

from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

HELPER = "_ZN5numba"  # How the name of one of numba's own functions begins, such as `max`.
WRAPPER = "_ZN7cpython"  # The same, for the function that unpacks Python's arguments.
NEEDLESS = {"inline_closure_likes", "inline_overloads", "nopython_rewrites"}  # No loop has a use for them.


class _Library(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = str(self.codegen.target_data)

    def _optimize_final_module(self) -> None:
        module, (simplifier, builder) = self._final_module, self.codegen._function_pass_manager(opt=1)
        for function in module.functions:
            if function.name.startswith(HELPER):
                function.add_function_attribute("alwaysinline")
            elif function.name.startswith(WRAPPER):
                function.add_function_attribute("noinline")
                function.add_function_attribute("optnone")
        before, after = (binding.create_new_module_pass_manager() for _ in range(2))
        before.add_always_inliner_pass()
        before.add_sroa_pass()
        before.run(module, builder)
        for function in module.functions:
            if not (function.is_declaration or function.name.startswith((HELPER, WRAPPER))):
                simplifier.run(function, builder)
        after.add_global_dead_code_eliminate_pass()  # An unused address would keep the loop out of the cache.
        after.run(module, builder)


class LightCompiler(Compiler):
    """Pass as `pipeline_class`."""

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes[:] = [(kind, title) for kind, title in pipeline.passes if kind.name() not in NEEDLESS]
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)
