"""The language, as phrases with blanks. `Blanks` in blanks.py says what each blank stands for.

A phrase is an expression, or statements that leave their result in `{v}`.
"""

from dataclasses import dataclass
from enum import Enum, auto

PRELUDE = """\
import math

import numpy as np
from ml_dtypes import bfloat16, float8_e4m3fn, float8_e5m2
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import erf

import kernelscope as ks


def swapped(first, second=2):
    return second, first


def folded(x, times):
    if times == 0:
        return x
    for _ in range(times):
        x = x - np.flip(x)
    return x
"""


class Match(Enum):
    """How near a float must be to NumPy's."""

    BITS = auto()
    VALUE = auto()  # a zero may have either sign
    ULPS = auto()
    SUM = auto()  # relative to the same phrase on the operands' magnitudes
    SPREAD = auto()  # relative to the largest operand's square
    PRODUCT = auto()


@dataclass(frozen=True)
class Group:
    weight: int
    match: Match
    phrases: list[str]
    promised: bool = True  # else it may be refused, but must not be wrong
    reads_bits: bool = False  # it would see the sign or payload of a NaN


def lines(text: str) -> list[str]:
    """One phrase a line. A semicolon breaks a phrase's own lines."""
    return [line.strip().replace("; ", "\n") for line in text.strip().splitlines()]


def each(names: str, *forms: str) -> list[str]:
    """Every form, with every name in the place of `$`."""
    return [form.replace("$", name).replace("; ", "\n") for name in names.split() for form in forms]


OPERATORS = "+ - * / // % & | ^ << >>"
BINARY = """add subtract multiply divide true_divide floor_divide mod remainder bitwise_and bitwise_or
    bitwise_xor left_shift right_shift less less_equal greater greater_equal equal not_equal logical_and
    logical_or logical_xor"""
UNARY = """abs negative square sqrt floor ceil trunc round rint isnan isinf isfinite logical_not
    bitwise_count invert"""
TRANSCENDENTAL = "exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh tanh"
REDUCING = ("np.$({a})", "{a}.$({axes})", "{a}.$(axis={axes}, keepdims={flag})", "np.$({a}, axis={axes})")

GROUPS = [
    Group(12, Match.BITS, each(OPERATORS + " < <= > >= == !=", "{a} $ {b}", "{b} $ {a}")),
    Group(3, Match.BITS, each(BINARY, "np.$({a}, {b})", "np.$({b}, {a})")),
    Group(5, Match.BITS, [*each(UNARY, "np.$({a})"), "-{a}", "~{a}", "abs({a})", "np.reciprocal({floats})"]),
    Group(1, Match.BITS, ["np.copysign({a}, {b})", "{a}.copy().view({same_width})"], reads_bits=True),
    Group(2, Match.BITS, each("where", "np.$({mask}, {a}, {b})", "np.$({a}, {b}, {c})")),
    Group(3, Match.VALUE, [
        *each("maximum minimum fmax fmin", "np.$({a}, {b})", "np.$({b}, {a})"),
        *lines("""
            np.sign({a})
            np.clip({a}, {b}, {c})
            {a}.clip({b}, None)
            np.clip({a}, None, {b})
        """),
    ]),
    Group(4, Match.ULPS, [*each(TRANSCENDENTAL, "np.$({a})"), "erf({a})", "ks.rsqrt({floats})"]),
    Group(3, Match.ULPS, [
        *each("power arctan2 hypot", "np.$({a}, {b})", "np.$({b}, {a})"),
        *lines("""
            {a} ** {b}
            {b} ** {a}
            {a} ** {count}
            {a} ** 0.5
            {a} ** -1
        """),
    ]),
    Group(4, Match.VALUE, [
        *each("max min any all", *REDUCING),
        *each("argmax argmin", "np.$({a})", "{a}.$({axis})", "np.$({a}, axis={axis}, keepdims={flag})"),
        "np.diff({a}, axis={axis})",
        "np.diff({a}, {count}, {axis})",
    ]),
    Group(4, Match.SUM, [
        *each("sum mean", *REDUCING),
        *lines("""
            {a}.sum(axis={axes}, dtype={accumulator})
            {a}.mean(axis={axes}, dtype=np.float32)
            np.cumsum({a})
            {a}.cumsum(axis={axis})
            np.cumsum({a}, {axis}, dtype={accumulator})
            np.linalg.norm({a})
            np.linalg.norm({a}, axis={axis}, keepdims={flag})
            np.logaddexp({a}, {b})
        """),
    ]),
    Group(1, Match.SPREAD, each("var std", *REDUCING, "np.$({a}, axis={axes}, ddof=1)")),
    Group(1, Match.PRODUCT, each("prod", *REDUCING, "{a}.$(axis={axes}, dtype={accumulator})")),
    Group(3, Match.SUM, lines("""
        {a} @ {factor}
        np.matmul({a}, {factor})
        np.dot({a}, {factor})
        {a}.dot({factor})
        np.outer({a}, {any})
        np.einsum({einsum})
        np.einsum({einsum})
        np.einsum("...i,...i->...", {a}, {alike})
    """)),
    Group(6, Match.BITS, [*["{a}[{index}]"] * 4, "{a}[{fancy}]", "{a}[{fancy}]"]),
    Group(9, Match.BITS, lines("""
        {a}.reshape({new_shape})
        np.reshape({a}, {new_shape})
        {a}.reshape(-1, 1)
        {a}.ravel()
        {a}.flatten()
        {a}.T
        np.transpose({a}, {order})
        {a}.transpose({order})
        {a}.swapaxes({axis}, {axis2})
        np.expand_dims({a}, {axis})
        np.expand_dims({a}, (0, -1))
        np.squeeze({a})
        {a}.squeeze(axis={axis})
        np.broadcast_to({a}, ({count}, *{a}.shape))
        np.flip({a})
        np.flip({a}, {axes})
        np.roll({a}, {integer})
        np.roll({a}, {integer}, axis={axes})
        np.roll({a}, ({integer}, {count}), ({axis}, {axis2}))
        np.pad({a}, {widths})
        np.pad({a}, {widths}, constant_values={fill})
        np.pad({a}, {widths}, constant_values=({count}, {fill}))
        np.concatenate([{a}, {alike}], axis={axis})
        np.concatenate(({alike}, {a}[1:], {a}))
        np.concatenate([{a}, {any}], axis=None)
        np.stack([{a}, {alike}], axis={axis})
        np.stack(({a}, {a}, {alike}))
        np.repeat({a}, {count})
        {a}.repeat({count}, axis={axis})
        np.tile({a}, {count})
        np.tile({a}, (2, {count}))
        np.tril({a}, {integer})
        np.triu({a}, k={integer})
        sliding_window_view({a}, {count}, axis={axis})
        sliding_window_view({a}, (2, {count}), axis=({axis}, {axis2}))
        np.take({a}, {positions}, axis={axis})
        np.take({a}, {count})
        np.pad({a}, {widths}, mode="constant", constant_values={fill})
        np.tile({a}, (1, 2, 1, {count}))
        np.broadcast_to({b}, {a}.shape)
        np.roll({a}, ({integer}, {integer2}), axis=({axis}, {axis}))
        {a}.transpose(*{order})
        {a}.reshape(*{new_shape})
        sliding_window_view({a}, {a}.shape)
        np.stack([{b}, {c}])
        np.array([{a}, {alike}])
        {a}.take({positions})
        np.take_along_axis({a}, {along}, axis={axis})
    """)),
    Group(3, Match.BITS, lines("""
        np.array([{number}, {number2}])
        np.array([[{count}, 1], [{integer}, 0]], dtype={dtype})
        np.array({a})
        np.arange({count})
        np.arange({integer}, {integer2}, {step})
        np.arange({count}, dtype={accumulator})
        np.arange(0.5, {count}, 0.25)
        np.zeros({shape})
        np.ones({shape}, {dtype})
        np.full({shape}, {number})
        np.full({shape}, {count}, dtype={dtype})
        np.eye({count})
        np.eye({count}, 3, k={integer}, dtype={dtype})
        np.zeros_like({a})
        np.full({a}.shape, {b})
        np.full_like({a}, {count}, dtype={dtype})
        np.array({number}) + {a}
        np.ones_like({a}, dtype={dtype})
        np.full_like({a}, {fill})
    """)),
    Group(1, Match.ULPS, lines("""
        np.linspace(1, {count} + 1, 7)
        np.linspace(0.5, 9, {count}, endpoint={flag}, dtype=np.float32)
    """)),
    Group(4, Match.BITS, lines("""
        {a}.astype({target})
        {a}.astype({target})
        {a}.astype({target})
        np.float32({a})
        {target}({a})
        np.array({a}, dtype={target})
        {a}.copy()
        {a} * len({a})
        {a} + {a}.size
        {a} - {a}.shape[{axis}]
        np.full({a}.ndim, {count}, {a}.dtype)
    """)),
    Group(6, Match.BITS, [
        *each(OPERATORS, "{v} = {a}.copy(); {v} $= {b}", "{v} = {a}.copy(); {v}[{index}] $= {part}"),
        *["{v} = {a}.copy()\n{v}[{index}] = {part}", "{own}[{index}] = {part}\n{v} = {own}"] * 6,
        *lines("""
            {v} = {a}.copy(); {v}[1:] = {v}[:-1]
            {v} = {a}.copy(); {v}[::-1] += {v}
            {own} += {b}; {v} = {own}
            {v} = {own} * 1; {own}[...] = {fill}; {v} = {v} - {own}
        """),
    ]),
    Group(2, Match.BITS, lines("""
        {v}, other = swapped({b}, {a}); {v} = {v} - other
        other, {v} = swapped({a}); {v} = {v} * other
        folded({a}, times={count})
        {v} = {a}; for i in range({count}):;     {v} = {v} * 2 if i % 2 else {v} - {b}
        {v} = {a}.copy(); for i in range(len({a}) - 1, 0, -1):;     {v}[i] = {v}[i - 1] - {a}[i]
        if {a}.ndim > 1 or {a}.dtype == np.float32:;     {v} = {a}.T; else:;     {v} = {a} / {b}
    """)),
    Group(3, Match.BITS, lines("""
        {v} = {a}.copy(); other = {v}[{index}]; other += {count}
        {v} = {a}.copy(); other = {v}.T; {v}[{index}] = {part}; {v} = other
        {v} = {a}.copy(); other = {v}; other *= {b}
        {v} = {a}.copy(); {v}[{a} > {b}] = {fill}
        {v} = {a}.copy(); {v}[{fancy}] = {fill}
        {v} = {a}.copy(); {v}[{fancy}] += {count}
        {v} = {a}.copy(); np.flip({v})[{index}] = {part}
        {v} = {row}.copy(); for i in ks.loop(1, len({row})):;     {v}[i] = {v}[i - 1] - {row}[i]
        {v} = {row}.copy(); for i in ks.loop(len({row})):;     if {row}[i] > 1:;         {v}[i] = {count}
        {v} = np.ones_like({row}); for i in ks.grid(len({v})):;     {v}[i] = {row}[len({v}) - 1 - i] * 3
    """)),
    Group(4, Match.BITS, ["{loops}"]),
    Group(1, Match.BITS, promised=False, phrases=lines("""
        {v} = {a} + {alike}; other = {v}.reshape({new_shape}); other[0] = 1; {v} = {v}.copy()
        {v} = {a}.T.copy().T; other = {v}.ravel(); {v}[{index}] = {part}; {v} = other.copy()
    """)),
    # What the language has beyond its first table.
    Group(4, Match.BITS, [
        *each("fabs positive flipud fliplr diagonal diag nan_to_num count_nonzero", "np.$({a})"),
        *each("hstack vstack column_stack", "np.$([{a}, {alike}])"),
        *each("edge wrap reflect symmetric", 'np.pad({a}, {widths}, mode="$")'),
        *each("wrap clip", 'np.take({a}, [{integer}, {integer2}], axis={axis}, mode="$")'),
        *lines("""
            np.fmod({a}, {b})
            np.divmod({a}, {b})[1]
            np.moveaxis({a}, {axis}, {axis2})
            np.array_split({a}, 2, axis={axis})[1]
            np.diagonal({a}, {integer}, {axis}, {axis2})
            np.diff({a}, axis={axis}, prepend={fill})
            np.subtract.outer({a}, {row})
            np.meshgrid({row}, {row2})[0]
        """),
    ]),
    Group(2, Match.VALUE, lines("""
        np.ptp({a}, axis={axes})
        np.maximum.accumulate({a}, axis={axis})
        np.minimum.reduce({a}, axis={axes})
        {a}.max(axis={axes}, initial={count}, where={mask})
        np.any({a}, axis={axes}, where={mask})
    """)),
    Group(2, Match.SUM, lines("""
        np.trace({a}, {integer})
        np.inner({a}, {alike})
        np.tensordot({a}, {factor}, 1)
        {a}.sum(axis={axes}, initial={count}, where={mask})
        np.linalg.norm({a}, ord={count}, axis={axis})
    """)),
]  # fmt: skip
