"""Write the first inputs of a libFuzzer target into its corpus: seeds.py TARGET FOLDER."""

import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]


def texts(*patterns: str) -> list[str]:
    return [file.read_text(encoding="utf-8") for pattern in patterns for file in sorted(ROOT.glob(pattern))]


def kernels() -> list[str]:
    """One function at a time, since only a file's last kernel is read."""
    files = [text.split("\n\n\n") for text in texts("examples/*.py", "tests/**/kernels/*.py")]
    return [f"{imports}\n{function}\n" for imports, *functions in files for function in functions]


def graphs() -> list[str]:
    return texts("tests/**/*.uop", "tests/filetests/*/*.expected")


def rules() -> list[str]:
    return [paragraph for text in texts("core/**/*.rules") for paragraph in text.split("\n\n")]


def write_arrays(corpus: Path) -> None:
    arrays = [np.ones((2, 3), dtype, order="F") for dtype in ("?", ">i2", "f2", "f4")]
    for number, array in enumerate([*arrays, np.zeros((), "V2"), np.zeros((0, 2))]):
        np.save(corpus / f"seed{number}", array)
    np.savez(corpus / "stored", *arrays[:2])
    np.savez_compressed(corpus / "deflated", *arrays[2:])


def main() -> None:
    target, corpus = sys.argv[1], Path(sys.argv[2])
    corpus.mkdir(parents=True, exist_ok=True)
    if target == "arrays":
        write_arrays(corpus)
        return
    for number, text in enumerate({"kernel": kernels, "graph": graphs, "rules": rules}[target]()):
        (corpus / f"seed{number}").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
