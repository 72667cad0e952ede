"""A kernel as a list of statements, each of which NumPy can run by itself."""

import re
import warnings
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from kernel_file import FROM_ML_DTYPES, NUMPY_NAMES, Array, is_float, numpy_dtype
from phrases import PRELUDE, Group

type Values = dict[str, Array]

DTYPES = {name: numpy_dtype(name) for name in NUMPY_NAMES}
SPELLINGS = {name: FROM_ML_DTYPES.get(name, f"np.{full}") for name, full in NUMPY_NAMES.items()}


class RejectedError(Exception):
    """NumPy gives a statement no meaning, or none that can be compared."""


@cache
def prelude() -> dict[str, Any]:
    scope: dict[str, Any] = {}
    exec(PRELUDE, scope)
    return scope


def dtype_name(array: Array) -> str:
    return {dtype: name for name, dtype in DTYPES.items()}[array.dtype]


@dataclass(frozen=True)
class Statement:
    name: str  # the one value that it leaves
    text: str
    group: Group

    @property
    def operands(self) -> set[str]:
        return set(re.findall(r"\b[pv]\d+\b", self.text)) - {self.name}

    def evaluate(self, values: Values) -> Array:
        """The operands stay as they are, whatever it writes to. A NumPy scalar stays one."""
        scope = prelude() | {name: values[name].copy() for name in self.operands}
        try:
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                exec(self.text, scope)
        except (ArithmeticError, AttributeError, IndexError, TypeError, ValueError, RuntimeError) as error:
            raise RejectedError(error) from None
        result: Array = scope[self.name]
        if type(scope[self.name]) is float:
            raise RejectedError(
                "the dtypes have nothing in common, so NumPy has computed with Python's objects"
            )
        if not isinstance(result, np.generic):
            result = np.array(result)
        if result.dtype not in DTYPES.values():
            raise RejectedError(f"it has the dtype {result.dtype}")
        return result


@dataclass(frozen=True)
class Draft:
    inputs: Values = field(default_factory=dict)
    statements: list[Statement] = field(default_factory=list)
    run_time_length: int | None = None  # the inputs' axes of this length are the size "n"

    def keeping(self, statements: list[Statement]) -> "Draft":
        """With only those of the statements that have their operands, and only the inputs that they read."""
        kept: list[Statement] = []
        for statement in statements:
            if statement.operands <= self.inputs.keys() | {earlier.name for earlier in kept}:
                kept.append(statement)
        read = {name for statement in kept for name in statement.operands}
        inputs = {name: value for name, value in self.inputs.items() if name in read}
        return replace(self, inputs=inputs, statements=kept)

    def parameter(self, name: str, with_default: bool) -> str:
        value = self.inputs[name]
        sizes = ", ".join('"n"' if size == self.run_time_length else str(size) for size in value.shape)
        text = f"{name}: {dtype_name(value)}" + (f"[{sizes}]" if sizes else "")
        if not with_default:
            return text
        numbers = (value.astype("f8") if is_float(value) else value).tolist() if value.size else 0
        return f"{text} = " + re.sub(r"nan|inf", r"np.\g<0>", repr(numbers))

    def source(self, with_defaults: bool = False) -> str:
        """It returns every statement's value, and marks each line with the name of that value."""
        parameters = ", ".join(self.parameter(name, with_defaults) for name in self.inputs)
        body = [f"{line}  # {each.name}" for each in self.statements for line in each.text.splitlines()]
        body.append("return " + ", ".join(each.name for each in self.statements))
        return (
            f"{PRELUDE}\n\ndef fuzzed({parameters or 'unused: f32 = 0'}):\n    " + "\n    ".join(body) + "\n"
        )
