"""Fails if an include points against the order of layers.txt.

usage: check_layers.py [ROOT]
"""
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

LAYERS = Path("tools/lint/layers.txt")
TOP_FOLDERS = ("isa", "linker", "emu", "tools", "tests", "firmware")
INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


class Order:
    def __init__(self, text: str) -> None:
        lines = (line.partition("#")[0].split() for line in text.splitlines())
        self.ranks = {name: rank for rank, line in enumerate(lines) for name in line}

    def layer_of(self, file: PurePosixPath) -> str | None:
        names = [str(file.parent), *(f"{folder}/**" for folder in file.parents)]
        return next((name for name in names if name in self.ranks), None)


def problems_of(root: Path, file: PurePosixPath, order: Order) -> Iterator[str]:
    layer = order.layer_of(file)
    if layer is None:
        yield f"{file}: error: {file.parent} has no place in {LAYERS}"
        return
    text = (root / file).read_bytes()
    # An operator's folder is laid out as its users lay theirs out.
    stands_alone = layer.startswith("firmware") or file.parent.name in ("op_host", "op_kernel")
    for match in INCLUDE.finditer(text):
        included = PurePosixPath(match[1].decode())
        line = text.count(b"\n", 0, match.end()) + 1
        if ".." in included.parts and not stands_alone:
            yield f"{file}:{line}: error: name {included} from the top of the tree"
        # An .inc is a data file that the build has turned into a string.
        if included.parts[0] not in TOP_FOLDERS or included.suffix == ".inc":
            continue
        other = order.layer_of(included)
        if other is not None and other != layer and order.ranks[other] >= order.ranks[layer]:
            yield (f"{file}:{line}: error: {layer} may not include {included}: "
                   f"{other} is not above it in {LAYERS}")


def main(root: Path) -> int:
    order = Order((root / LAYERS).read_text(encoding="utf-8"))
    files = sorted(PurePosixPath(path.relative_to(root)) for top in TOP_FOLDERS
                   for path in (root / top).rglob("*") if path.suffix in (".h", ".cpp", ".def"))
    problems = [problem for file in files for problem in problems_of(root, file, order)]
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1] if len(sys.argv) > 1 else ".")))
