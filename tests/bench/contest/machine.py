"""What this machine is."""

import os
import platform
import re
import sys
from pathlib import Path

from harness import run


def cpu_info(field: str) -> str:
    path = Path("/proc/cpuinfo")
    found = re.search(rf"^{field}\s*: (.*)", path.read_text() if path.exists() else "", re.MULTILINE)
    return found[1] if found else ""


def processor() -> str:
    if sys.platform == "darwin":
        return run("sysctl", "-n", "machdep.cpu.brand_string").strip()
    name = cpu_info("model name") or platform.machine()
    family = cpu_info("cpu family")  # a virtual machine's name may not tell the generation
    return f"{name} (family {family}, model {cpu_info('model')})" if family else name


def features() -> set[str]:
    if sys.platform == "darwin" and platform.machine() == "x86_64":
        listed = run("sysctl", "-n", "machdep.cpu.features", "machdep.cpu.leaf7_features")
        return set(listed.lower().split())
    return set(cpu_info("flags").split())


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def huge_pages() -> str:
    path = Path("/sys/kernel/mm/transparent_hugepage/enabled")
    chosen = re.search(r"\[(\w+)\]", path.read_text() if path.exists() else "")
    return chosen[1] if chosen else "unknown"
