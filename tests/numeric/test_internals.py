"""What the package uses of numba and llvmlite beyond their stable interface. Check these before raising a bound."""

import pkgutil
from typing import NamedTuple

import numpy as np
import pytest
from numba.core.errors import TypingError

from l1core._numeric import loops, vectors
from l1core._numeric.jit import _digest, hot, kernel


@pytest.mark.parametrize(
    "name",
    [
        "numba.core.cgutils:intp_t",
        "numba.core.cgutils:pack_array",
        "numba.core.cgutils:true_bit",
        "numba.core.base:BaseContext.make_array",
        "numba.core.base:BaseContext.get_dummy_value",
        "numba.core.cpu:CPUTargetOptions._nrt",
        "numba.core.cpu:CPUTargetOptions.no_cfunc_wrapper",
        "numba.core.cpu:CPUTargetOptions.forceinline",
        "numba.core.base:BaseContext.add_linking_libs",
        "numba.core.base:BaseContext.call_internal",
        "numba.core.cgutils:alloca_once_value",
        "numba.core.cgutils:gep_inbounds",
        "numba.core.cgutils:get_or_insert_function",
        "numba.core.codegen:JITCodeLibrary.add_ir_module",
        "numba.core.codegen:JITCodeLibrary._optimize_final_module",
        "numba.core.codegen:JITCodeLibrary._finalize_final_module",
        "numba.core.compiler:compile_extra",
        "numba.core.compiler:Flags.no_compile",
        "numba.core.imputils:impl_ret_borrowed",
        "numba.core.typeconv:Conversion.safe",
        "numba.core.typing.templates:AbstractTemplate",
        "numba.core.typing.templates:AttributeTemplate",
        "numba.extending:models.PrimitiveModel",
        "llvmlite.binding:get_host_cpu_features",
        "llvmlite.ir:VectorType.as_pointer",
        "llvmlite.ir:PointerType",
    ],
)
def test_an_internal_is_still_there(name):
    assert pkgutil.resolve_name(name) is not None


def test_the_cache_is_filed_under_the_qualified_name():
    assert f"dot_{_digest(loops.__name__)}" in loops.dot.entry._cache._impl.filename_base


def test_hot_functions_have_no_runtime_to_allocate_with():
    def allocate():
        return np.zeros(3).sum()

    assert kernel(allocate)() == 0
    with pytest.raises(TypingError, match="zeros"):
        hot(allocate)()


class Inner(NamedTuple):
    values: np.ndarray
    step: int


class Outer(NamedTuple):
    inner: Inner
    out: np.ndarray


@kernel
def running_total(outer):
    for i in range(1, len(outer.out)):
        outer.out[i] = outer.inner.values[i - 1] + outer.inner.step
    return outer.inner.values


def test_a_callee_reads_nested_tuples_whose_arrays_overlap_and_gets_no_entry_of_its_own():
    def caller(size):
        for step in range(1, 3):
            values = np.zeros(size)
            kept = running_total(Outer(Inner(values, step), values))
        return kept

    assert kernel(caller)(50).tolist() == list(range(0, 100, 2))
    assert not running_total.entry.signatures


def test_vectors_compute_what_numpy_does():
    def combine(out, x, y):
        a, b = vectors.load(x, 0), vectors.load(y, 0)
        total = vectors.add_product(vectors.maximum(a, b), a + b, a - b)
        vectors.store(out, 0, total * vectors.absolute(b, False))
        return vectors.sum_lanes(a), vectors.max_lane(b), vectors.greater_mask(a, b)

    out, x, y = np.random.default_rng(0).integers(-9, 9, (3, 8)).astype(float)
    assert hot(combine)(out, x, y) == (x.sum(), y.max(), (x > y) @ 2 ** np.arange(8))
    np.testing.assert_array_equal(out, (np.maximum(x, y) + x**2 - y**2) * abs(y))
