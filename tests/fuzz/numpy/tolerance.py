"""Whether one statement's result is NumPy's, given the same operands."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from against_numpy import LISTED_ULPS, equal
from draft import Statement, Values
from kernel_file import Array, is_float
from phrases import Match

SUM_EPSILONS = 16
# The bits of the fraction, and the largest and the smallest power of two.
FORMATS = {
    "float8_e4m3fn": (3, 8, -9),
    "float8_e5m2": (2, 15, -16),
    "float16": (10, 15, -24),
    "bfloat16": (7, 127, -133),
    "float32": (23, 127, -149),
    "float64": (52, 1023, -1074),
}


def magnitudes(array: Array) -> Array:
    """With 0 for what is not finite."""
    return np.asarray(np.nan_to_num(np.abs(array.astype("f8")), posinf=0))


def is_comparable(statement: Statement, values: Values) -> bool:
    """False where NumPy's own answer depends on its order of work, or on the bits of a NaN."""
    operands = [values[name] for name in statement.operands if is_float(values[name])]
    if statement.group.reads_bits:
        return "np.nan" not in statement.text and not any(np.isnan(x.astype("f8")).any() for x in operands)
    if statement.group.match is Match.ULPS:  # with no elements, NumPy lets a negative integer power pass
        return all(values[name].size or is_float(values[name]) for name in statement.operands)
    if statement.group.match is not Match.PRODUCT:
        return True
    sizes = (magnitudes(values[name]) for name in statement.operands)
    exact = not operands and "float" not in statement.text
    return exact or all(np.abs(np.log2(x[x > 0])).sum() < 14 for x in sizes)


def once_lowered(statement: Statement, values: Values) -> Statement:
    """Lowering may compute an earlier product again, and fuse it with this statement's addition."""
    adds = re.search(r"\+|np\.add", statement.text) and not re.search(r"\[[^]]*\bp\d", statement.text)
    computed = any(name[0] == "v" and is_float(values[name]) for name in statement.operands)
    if statement.group.match is Match.BITS and adds and computed:
        return replace(statement, group=replace(statement.group, match=Match.SUM))
    return statement


def rerun(statement: Statement, values: Values, change: Callable[[Array], Array]) -> Array:
    return statement.evaluate({name: change(values[name]) for name in statement.operands}).astype("f8")


def slack(statement: Statement, values: Values, want: Array) -> Array:
    bits, largest, smallest = FORMATS[want.dtype.name]
    if statement.group.match is Match.ULPS:
        return np.asarray(LISTED_ULPS[want.itemsize] * (2.0**-bits * magnitudes(want) + 2.0**smallest))
    of_magnitudes = rerun(statement, values, lambda x: x if x.dtype == bool else magnitudes(x))
    scale = magnitudes(want) + np.nan_to_num(np.abs(of_magnitudes))
    if statement.group.match is Match.SPREAD:
        scale += max((1 + magnitudes(values[name]).max(initial=0)) ** 2 for name in statement.operands)
    # Where the terms together overflow, the order decides what comes out.
    return np.where(scale < 2.0**largest, SUM_EPSILONS * (2.0**-bits * scale + 2.0**smallest), np.inf)


def agreement(statement: Statement, values: Values, got: Array, want: Array) -> Array:
    """Which elements are right. `got` and `want` have one dtype and shape."""
    if not is_float(want):
        return np.asarray(got == want)
    ours, theirs = got.astype("f8"), want.astype("f8")
    good = equal(ours, theirs)
    if statement.group.match is Match.BITS:
        return np.asarray(good & (np.isnan(ours) | (np.signbit(ours) == np.signbit(theirs))))
    if statement.group.match is Match.VALUE or good.all():
        return good
    room = slack(statement, values, want)
    wide = rerun(statement, values, lambda x: x.astype("f8") if is_float(x) else x)
    good |= equal(ours, wide.astype(want.dtype).astype("f8")) | np.isinf(room)
    return np.asarray(good | (np.abs(ours - theirs) <= room) | (np.abs(ours - wide) <= room))
