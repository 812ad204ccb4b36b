"""A thread's mathematics, conversions, pairs and bit functions give NumPy's values."""
import os

import numpy as np

from command_line import arguments, kiln

pairs = np.random.default_rng(1).normal(size=(64, 2)).astype(np.float32)
np.save("pairs.npy", pairs)
source = os.path.join(os.environ["ROOT"], "tests/e2e/simt/mathematics.cpp")
outputs = ["out:f32:9x64:reals.npy", "out:i64:8x64:wholes.npy", "out:f16:2:total.npy"]
done = kiln("run", source, "--chip", "351x", *arguments("in:pairs.npy", *outputs))

x, y = pairs.T
assert f"thread 3 has {x[3]:.3f}\n" in done.stdout
thread = np.arange(64)
halves = pairs.astype(np.float16).astype(float)
below = halves[np.where(thread % 8 == 0, thread, thread - 1)]
np.testing.assert_allclose(np.load("reals.npy"), [
    np.exp(x),
    np.log(abs(x)),
    abs(x) ** y,
    np.ceil(x),
    np.clip(x * np.float32(1e5), -65504, 65504).astype(np.float16),
    np.clip(x, 0, 1),
    (halves * below + halves)[:, 1].astype(np.float16),
    np.maximum(halves, below)[:, 0],
    -halves[:, 1],
], rtol=3e-7)
assert np.load("total.npy").tolist() == [64, 128]

bits = x.copy().view(np.int32).astype(np.int64)
low24 = (bits & 0xffffff ^ 0x800000) - 0x800000
np.testing.assert_array_equal(np.load("wholes.npy"), [
    np.clip(np.floor((x * np.float32(2e9)).astype(float)), -2**31, 2**31 - 1),
    (halves < below) @ [0xffff, 0xffff0000],
    [bin(word & 0xffffffff).count("1") for word in bits],
    [32 - int(i).bit_length() for i in thread],
    (bits >> 24 & 255) | (bits & 255) << 8,
    low24 * -3,
    (bits + np.trunc(bits / 2).astype(np.int64) + 1) >> 1,
    [sum(1 << j % 32 for j in range(i // 32 * 32, i) if x[j] > 0) for i in thread],
])
