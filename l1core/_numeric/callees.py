"""Calls from one compiled function to another, in under half of numba's own compile time.

numba would optimise a callee, give it a Python wrapper and turn it into machine code, and then do so again inside
each caller. It would also spell out every array of a named tuple at each call. Here a callee is only linked into
its callers, and takes named tuples by reference. So it can read their fields, but not unpack them or keep them.
"""

from functools import cache
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Flags, compile_extra
from numba.core.imputils import impl_ret_borrowed
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr


class Reference(types.Type):
    """The address of a named tuple in a caller's frame."""

    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Reference({target})")

    @property
    def mangling_args(self) -> tuple[str, tuple[Any, ...]]:
        return "Reference", (self.target,)

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if other == self.target else None


def _as_passed(kind: Any) -> Any:
    return Reference(kind) if isinstance(kind, types.BaseNamedTuple) else kind


@extending.register_model(Reference)
class _Model(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, reference: Reference) -> None:
        super().__init__(manager, reference, manager.lookup(reference.target).get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, name: str) -> Any:  # type: ignore[override]
        target = reference.target
        return _as_passed(target[target.fields.index(name)]) if name in target.fields else None


@extending.lower_getattr_generic(Reference)
def _read_field(context: Any, builder: Any, reference: Reference, address: Any, name: str) -> Any:
    index = reference.target.fields.index(name)
    kind, field = reference.target[index], cgutils.gep_inbounds(builder, address, 0, index)
    if isinstance(kind, types.BaseNamedTuple):
        return field
    return impl_ret_borrowed(context, builder, kind, builder.load(field))


@extending.lower_cast(types.BaseNamedTuple, Reference)
def _take_address(context: Any, builder: Any, kind: Any, reference: Reference, value: Any) -> Any:
    return cgutils.alloca_once_value(builder, value)


class _Library(JITCodeLibrary):
    """Code that is left for its callers to optimise and to turn into machine code."""

    def add_ir_module(self, module: ir.Module) -> None:
        # Nothing writes to a tuple. Unless LLVM is told so, it reads a field again after each store in a loop.
        for function in module.functions:
            for argument in function.args if function.blocks else ():
                if isinstance(getattr(argument.type, "pointee", None), ir.BaseStructType | ir.ArrayType):
                    argument.add_attribute("noalias")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def callee_type(entry: Any) -> Any:
    """The numba type under which compiled code calls a dispatcher's function, with arguments by position."""

    @cache
    def compiled(kinds: tuple[Any, ...]) -> Any:
        flags: Any = Flags()
        function = entry.py_func
        entry.targetdescr.options.parse_as_flags(flags, entry.targetoptions)
        flags.no_compile = flags.no_cpython_wrapper = True
        library = _Library(entry.targetctx.codegen(), function.__qualname__)
        return compile_extra(entry.typingctx, entry.targetctx, function, kinds, None, flags, {}, library)

    class Typing(AbstractTemplate):
        key = compiled

        def generic(self, kinds: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            return None if keywords else compiled(tuple(map(_as_passed, kinds))).signature

    @extending.lower_builtin(compiled, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = compiled(signature.args)
        context.add_linking_libs([callee.library])
        return context.call_internal(builder, callee.fndesc, signature, values)

    return types.Function(Typing)
