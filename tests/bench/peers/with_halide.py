"""Halide, with each of its autoschedulers for the CPU. Pipelines are compiled ahead of time, and kept."""

import ctypes
import hashlib
import importlib.metadata
import json
import os
import sys
import tempfile
from ctypes import POINTER, c_int32, c_uint8, c_uint16, c_uint64, c_void_p
from functools import partial
from pathlib import Path

import halide as hl

from harness import run
from kernel_file import Array
from peers import halide_pipelines
from peers.problem import Idioms, Problem, Work

AUTOSCHEDULERS = ["Adams2019", "Mullapudi2016", "Li2018"]
FLOAT_TYPE_CODE = 2


class Dimension(ctypes.Structure):
    """halide_dimension_t of HalideRuntime.h"""

    _fields_ = [(name, c_int32) for name in ("min", "extent", "stride", "flags")]


class Buffer(ctypes.Structure):
    """halide_buffer_t"""

    _fields_ = [
        ("device", c_uint64),
        ("device_interface", c_void_p),
        ("host", c_void_p),
        ("flags", c_uint64),
        ("type_code", c_uint8),
        ("type_bits", c_uint8),
        ("type_lanes", c_uint16),
        ("dimensions", c_int32),
        ("dim", POINTER(Dimension)),
        ("padding", c_void_p),
    ]


def buffer_of(array: Array) -> Buffer:
    axes = zip(array.shape[::-1], array.strides[::-1], strict=True)
    dim = (Dimension * array.ndim)(*(Dimension(0, size, stride // array.itemsize) for size, stride in axes))
    dtype = {"type_code": FLOAT_TYPE_CODE, "type_bits": 8 * array.itemsize, "type_lanes": 1}
    return Buffer(host=array.ctypes.data, dimensions=array.ndim, dim=dim, **dtype)


def library(cache: Path, *request: str) -> str:
    """An autoscheduler may abort, so it gets a process of its own."""
    program = Path(halide_pipelines.__file__)
    key = hashlib.sha256(repr((program.read_text(), describe(), request)).encode()).hexdigest()
    path = cache / f"{key[:24]}.so"
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=cache) as folder:
            run(sys.executable, program, f"{folder}/code.o", *request)
            run(os.environ["CC"], "-shared", f"{folder}/code.o", "-o", f"{folder}/code.so")
            Path(folder, "code.so").replace(path)
    return str(path)


def prepare(problem: Problem, autoscheduler: str) -> Work:
    if any(each.dtype != problem.arrays[0].dtype or each.dtype.kind != "f" for each in problem.arrays):
        raise TypeError("the pipelines take floats of one dtype")
    request = {
        "kind": problem.kind,
        "element_bytes": problem.arrays[0].itemsize,
        "inputs": [each.shape for each in problem.arrays],
        "output": problem.shape,
        "threads": problem.threads,
        "autoscheduler": autoscheduler,
    }
    ctypes.CDLL(library(problem.cache), ctypes.RTLD_GLOBAL)  # one run-time library, so one pool of threads
    pipeline = ctypes.CDLL(library(problem.cache, json.dumps(request))).pipeline
    out = problem.new_output()
    buffers = [ctypes.pointer(buffer_of(each)) for each in (*problem.arrays, out)]
    return Work(partial(pipeline, *buffers), lambda: [out])  # on an error, Halide aborts


def idioms(problem: Problem) -> Idioms:
    known = problem.kind in halide_pipelines.PIPELINES
    return {name: partial(prepare, problem, name) for name in AUTOSCHEDULERS if known}


def describe() -> str:
    return f"Halide {importlib.metadata.version('halide')} for {hl.get_host_target().to_string()}"
