"""Functions on every dtype and pair of dtypes that NumPy takes: the dtypes and values of the results."""

import re
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from against_numpy import check
from harness import CheckError, tally
from kernel_file import NUMPY_NAMES, numpy_dtype, read_kernels

IMPORTS = "import numpy as np\nfrom scipy.special import erf\nimport kernelscope as ks\n"
VALUES = [[1, 2], [3, 1]]
ARRAYS = [f"x_{name}" for name in NUMPY_NAMES]

NAMES = """abs negative sign square sqrt exp log1p arcsin sinh floor rint round isnan isinf isfinite signbit
logical_not bitwise_count invert nan_to_num sum prod max mean var std any argmin cumsum diff linalg.norm trace
triu zeros_like"""
OF_ONE = [f"np.{name}({{}})" for name in NAMES.split()] + [
    *("erf({})", "{} ** 2", "{} ** 0.5", "2 ** {}", "np.round({}, 1)", "np.pad({}, 1)", "{}[[1, 0]]"),
    *("ks.rsqrt({})", "ks.fma({0}, 2, {0})", "ks.clz({})"),
]
OF_TWO = [
    *("{} + {}", "{} / {}", "{} // {}", "{} % {}", "{} ** {}", "{} << {}", "{} & {}", "{} < {}", "{} @ {}"),
    *("np.maximum({}, {})", "np.hypot({}, {})", "np.clip({0}, {1}, {1})", "np.where(x_bool, {}, {})"),
    *("np.dot({}, {})", "np.einsum('ij,jk', {}, {})", "np.concatenate([{}, {}])"),
]


def numpy_takes(expression: str, scope: dict[str, Any]) -> bool:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return eval(expression, scope).dtype.name in NUMPY_NAMES.values()
    except (TypeError, ValueError):
        return False


def check_all(expressions: list[str]) -> None:
    parameters = ", ".join(f"x_{name}: {name}[2, 2] = {VALUES}" for name in NUMPY_NAMES)
    (kernel,) = read_kernels(
        f"{IMPORTS}def all_dtypes({parameters}):\n    return {', '.join(expressions)},\n"
    )
    try:
        check(kernel, ["--step", "0"])
    except CheckError as error:
        number = re.match(r"output (\d+)", str(error))
        raise CheckError(f"{expressions[int(number[1])]}: {error}" if number else error) from None


def checks() -> Iterator[tuple[str, Callable[[], None]]]:
    scope: dict[str, Any] = {f"x_{name}": np.array(VALUES, numpy_dtype(name)) for name in NUMPY_NAMES}
    exec(IMPORTS, scope)
    pairs = [pair for pair in product([*ARRAYS, "True", "3", "1.5"], repeat=2) if set(pair) & set(ARRAYS)]
    groups = {"one operand": [form.format(x) for form in OF_ONE for x in ARRAYS]}
    groups |= {form: [form.format(*pair) for pair in pairs] for form in OF_TWO}
    for name, expressions in groups.items():
        yield name, partial(check_all, [e for e in expressions if numpy_takes(e, scope)])


if __name__ == "__main__":
    sys.exit(tally(checks()))
