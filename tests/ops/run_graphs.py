"""Run the hand-written graphs of this folder on a device, and check what their comments assert.

    PYTHONPATH=tests/numpy ./dev exec python tests/ops/run_graphs.py --device D [FILE...] [-- OPTION...]

A line `# assert EXPRESSION` is Python that sees NumPy as np, the inputs by their names, and the outputs as
out0, out1, ... An input has its default, or else random values. `# devices: A B` limits a file to those.
It needs only NumPy and the program, which the variable KERNELSCOPE names.
"""

import argparse
import json
import re
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harness import KERNELSCOPE, CheckError, run, skip_without, split_arguments, tally

HERE = Path(__file__).resolve().parent
PARAM = re.compile(r"^%(\w+) = param\((\[[\d, ]*\])\) : (\w+)", re.MULTILINE)
DEFAULT = re.compile(r"^default (\w+) = ([^:\n]+)", re.MULTILINE)
ASSERTION = re.compile(r"^\s*# assert (.+)", re.MULTILINE)
DEVICES = re.compile(r"^# devices: (.+)", re.MULTILINE)
WORDS = {"nan": np.nan, "inf": np.inf, "true": True, "false": False}


def same(got: NDArray[Any], expected: ArrayLike) -> bool:
    """Equal shapes and values, with NaN and the signs of zeros in the same places."""
    want = np.asarray(expected, dtype=got.dtype if isinstance(expected, list) else None)
    if got.dtype.kind != "f":
        return np.array_equal(got, want)
    signs = (np.signbit(got) == np.signbit(want)) | np.isnan(got) if got.shape == want.shape else False
    return np.array_equal(got, want, equal_nan=True) and bool(np.all(signs))


def near(got: NDArray[Any], expected: ArrayLike) -> bool:
    """The same for f32 results that may be rounded in another order."""
    want = np.asarray(expected)
    return got.shape == want.shape and np.allclose(got, want, rtol=1e-5, atol=1e-6, equal_nan=True)


def inputs_of(text: str) -> dict[str, NDArray[Any]]:
    defaults = dict(DEFAULT.findall(text))
    generator = np.random.default_rng(0)
    inputs = {}
    for name, extents, word in PARAM.findall(text):
        shape = json.loads(extents)
        dtype = np.dtype(bool if word == "bool" else f"{word[0]}{int(word[1:]) // 8}")
        if name in defaults:
            inputs[name] = np.array(eval(defaults[name], dict(WORDS)), dtype).reshape(shape)
        elif dtype.kind == "f":
            inputs[name] = generator.normal(size=shape).astype(dtype)
        else:
            inputs[name] = generator.integers(-50 if dtype.kind == "i" else 0, 50, shape).astype(dtype)
    return inputs


def check(path: Path, options: list[str]) -> None:
    text = path.read_text()
    inputs = inputs_of(text)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for input_name, values in inputs.items():
            np.save(folder / f"{input_name}.npy", values)
        given = [f"--in={input_name}={folder / input_name}.npy" for input_name in inputs]
        run(KERNELSCOPE, "run", path, *given, "--out", folder / "result", *options)
        outputs = {file.stem: np.load(file) for file in (folder / "result").glob("out*.npy")}
    assertions = ASSERTION.findall(text)
    if unchecked := outputs.keys() - set(re.findall(r"\w+", " ".join(assertions))):
        raise CheckError(f"nothing is asserted of {', '.join(sorted(unchecked))}")
    names = {"np": np, "same": same, "near": near, **WORDS, **inputs, **outputs}
    for assertion in assertions:
        with np.errstate(all="ignore"):
            if eval(assertion, names):
                continue
        shown = (f"\n  {output} = {outputs[output]}" for output in re.findall(r"\bout\d+", assertion))
        raise CheckError(f"{assertion} is false{''.join(shown)}")


def runs_on(path: Path, device: str) -> bool:
    limit = DEVICES.search(path.read_text())
    return not limit or device.rpartition("/")[2].partition(":")[0] in limit[1].split()


def main() -> int:
    own, options = split_arguments()
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path, default=sorted(HERE.rglob("*.uop")))
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args(own)
    device = arguments.device
    for listed in json.loads(run(KERNELSCOPE, "devices", "--json", "--device", device))["devices"]:
        if not listed["available"]:
            skip_without(f"the device {device}: {listed['reason']}")
    options += ["--device", device]
    return tally(
        (path.name, partial(check, path, options)) for path in arguments.files if runs_on(path, device)
    )


if __name__ == "__main__":
    sys.exit(main())
