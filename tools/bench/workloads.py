"""The `kiln run` command lines that several cases measure."""
from harness import Bench


def gemm(bench: Bench, m: int, n: int, k: int, blocks: int = 24) -> list[object]:
    """Reads a.npy and b.npy of the scratch folder, and writes c.npy."""
    return ["run", "firmware/matmul/gemm.s", "--blocks", blocks,
            "--arg", f"in:{bench.tensor('a.npy', (m, k), 'float16')}",
            "--arg", f"in:{bench.tensor('b.npy', (k, n), 'float16')}",
            "--arg", f"out:f32:{m}x{n}:{bench.scratch / 'c.npy'}",
            "--arg", f"u64:{m}", "--arg", f"u64:{n}", "--arg", f"u64:{k}"]


def add(bench: Bench, count: int, blocks: int = 48) -> list[object]:
    """Reads x.bin and y.bin of the scratch folder, and writes z.bin."""
    return ["run", "firmware/vector/add.s", "--blocks", blocks,
            "--arg", f"in:f32:{count}:{bench.tensor('x.bin', (count,), 'float32')}",
            "--arg", f"in:f32:{count}:{bench.tensor('y.bin', (count,), 'float32')}",
            "--arg", f"out:f32:{count}:{bench.scratch / 'z.bin'}", "--arg", f"u64:{count}"]
