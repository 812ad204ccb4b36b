"""Runs a batch of calls in one C++ kernel, beside a byte-level NumPy model of the memories.

Each call is followed by prints of the bytes that the model says it may have changed, and of the
bytes around them. The model follows the vendor's documentation, element by element.
"""
import json
import os
import subprocess
from pathlib import Path

import numpy as np

GM_BYTES = 5 << 20
POINTERS = {"ub": "__ubuf__", "l1": "__cbuf__", "l0a": "__ca__", "l0b": "__cb__", "l0c": "__cc__",
            "bt": "__biasbuf__", "fb": "__fbuf__"}
POSITIONS = {"ub": "VECIN", "l1": "A1", "l0a": "A2", "l0b": "B2", "l0c": "CO1", "bt": "C2",
             "fb": "C2PIPE2GM"}
# GM holds noise, then small numbers of three types, then what a test puts at TABLES.
HALVES, FLOATS, BYTES, TABLES = (GM_BYTES - (4 - i) * 65536 for i in range(4))


def at(space, address, element="void"):
    if space == "gm":
        return f"(__gm__ {element}*)(gm + {address})"
    return f"({POINTERS[space]} {element}*){address}ul"


def tensor(space, address, element):
    if space == "gm":
        return f"in_gm<{element}>(gm + {address})"
    return f"LocalTensor<{element}>(TPosition::{POSITIONS[space]}, {address}, 0)"


def offsets(layout, rows, cols, c0):
    """The position of each element of a matrix, in elements."""
    r, c = np.indices((rows, cols))
    if layout == "zn":
        return offsets("nz", cols, rows, c0).T
    if layout == "nz":
        return (c // c0 * -(-rows // 16) * 16 + r) * c0 + c % c0
    return ((r // 16 * -(-cols // c0) + c // c0) * 16 + r % 16) * c0 + c % c0


class Batch:
    def __init__(self, name, chip, cores):
        self.name, self.chip, self.cores = f"{name}_{chip}", chip, cores
        random = np.random.default_rng(5)
        gm = random.integers(0, 256, GM_BYTES, np.uint8)
        small = random.integers(-8, 9, 65536)
        gm[HALVES:FLOATS] = (small[:32768] / 4).astype(np.float16).view(np.uint8)
        gm[FLOATS:BYTES] = (small[:16384] / 4).astype(np.float32).view(np.uint8)
        gm[BYTES:TABLES] = small.astype(np.int8).view(np.uint8)
        self.initial = gm
        self.memory = {space: np.zeros(1 << 19, np.uint8) for space in
                       [*POINTERS, "l0a_scale", "l0b_scale"]}
        self.memory["gm"] = gm.copy()
        self.known = {space: np.full(len(data), space == "gm")
                      for space, data in self.memory.items()}
        self.lines, self.expected, self.changed = [], [], []

    def preset(self, address, values):
        data = np.ascontiguousarray(values).view(np.uint8).ravel()
        self.initial[address:address + data.size] = data
        self.memory["gm"][address:address + data.size] = data

    def read(self, space, address, index, dtype):
        """Elements at `index`; a dtype of "nibble" gives signed nibbles."""
        index = np.asarray(index)
        if dtype == "nibble":
            pairs = self.memory[space][address + index // 2].astype(int)
            return (pairs >> index % 2 * 4 & 15 ^ 8) - 8
        size = np.dtype(dtype).itemsize
        places = address + index[..., None] * size + np.arange(size)
        return np.ascontiguousarray(self.memory[space][places]).view(dtype)[..., 0]

    def write(self, space, address, index, values, dtype):
        index = np.asarray(index)
        values = np.broadcast_to(values, index.shape)
        if dtype == "nibble":
            order = np.argsort(index.ravel())
            nibbles = values.ravel()[order] & 15
            index, values = index.ravel()[order][::2] // 2, nibbles[::2] | nibbles[1::2] << 4
            dtype = np.uint8
        size = np.dtype(dtype).itemsize
        places = (address + index[..., None] * size + np.arange(size)).ravel()
        self.memory[space][places] = np.ascontiguousarray(values, dtype).view(np.uint8).ravel()
        self.known[space][places] = True
        self.changed.append((space, places))

    def bursts(self, to, dst, source, src, count, size, dst_step, src_step):
        i, j = np.indices((count, size))
        self.write(to, dst, i * dst_step + j, self.read(source, src, i * src_step + j, "u1"), "u1")

    def call(self, code, check=True):
        """Ends a case: `code` must do what the model has been told since the last one."""
        self.lines.append(f"{{ {code}; }} pipe_barrier(PIPE_ALL);")
        assert self.changed, code
        for space in {space for space, _ in self.changed} if check else ():
            words = np.unique(np.concatenate([p // 8 for s, p in self.changed if s == space]))
            for run in np.split(words, np.flatnonzero(np.diff(words) > 512) + 1):
                first, end = max(run[0] - 8, 0) * 8, (run[-1] + 9) * 8
                end = min(end, {"bt": 1024, "fb": 2048}.get(space, end))
                start = f"gm + {first}" if space == "gm" else first
                self.lines.append(f"__kiln_print_memory<kiln::Type::u64>(kiln::Space::{space}, "
                                  f"{start}, {(end - first) // 8});")
                self.expected.append((code, first, self.memory[space][first:end].copy(),
                                      self.known[space][first:end].copy()))
        self.changed = []

    def load(self, space, address, source, size):
        """Fills UB or L1 from GM."""
        self.bursts(space, address, "gm", source, 1, size, 0, 0)
        self.call(f"DataCopy({tensor(space, address, 'uint8_t')}, "
                  f"{tensor('gm', source, 'uint8_t')}, {size})", check=False)

    def run(self):
        Path(f"{self.name}.cpp").write_text(
            '#include "kernel_operator.h"\nusing namespace AscendC;\n'
            "template <class T> __aicore__ GlobalTensor<T> in_gm(GM_ADDR address) {\n"
            "  GlobalTensor<T> t; t.SetGlobalBuffer((__gm__ T*)address); return t; }\n"
            f"__global__ {self.cores} void batch(GM_ADDR gm) {{\n" + "\n".join(self.lines) +
            "\n}\n")
        self.initial.tofile(f"{self.name}.bin")
        done = subprocess.run([os.environ["KILN"], "run", f"{self.name}.cpp", "--chip", self.chip,
                               "--no-check", "--arg", f"in:{self.name}.bin"],
                              capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        prints = [line[line.index("["):] for line in done.stdout.splitlines() if line.endswith("]")]
        assert len(prints) == len(self.expected), done.stdout[-500:]
        failures = []
        for line, (code, first, expected, known) in zip(prints, self.expected):
            found = np.array(json.loads(line), np.uint64).view(np.uint8)
            wrong = np.flatnonzero((found != expected) & known)
            if wrong.size:
                failures.append(f"{code}\n  {wrong.size} bytes differ, from {first + wrong[0]}")
        assert not failures, f"on {self.chip}:\n" + "\n".join(failures)
