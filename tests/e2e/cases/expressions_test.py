"""The built-in references against NumPy. Each is the `init` of a buffer, and NumPy's its golden."""
import numpy as np

from command_line import kiln, write

random = np.random.default_rng(5)
a, b, cube, image, filters = (random.normal(size=shape) for shape in (
    (5, 7), (7, 3), (2, 4, 5), (2, 6, 7, 4), (3, 2, 2, 6)))
index = np.array([4, 0, 4])
INPUTS = dict(a=a, b=b, cube=cube, image=image, filters=filters, index=index)

SAME_IN_NUMPY = """-a ** 2 + 2 ** -1 * 3 - 1 | a // 0.3 % 3 | (a > 0) * (a <= 1) | cube @ a
a[0] @ b | a[1:, ::2] | a[::-2, -1] | a[-9:9, 5:1:-3] | a[:, None, 2] + b[:5, 0] | a[index]
cube[:, :, index] | index << 2 ^ 5 & ~index >> 1 | where(a > 0, a, 0.1 * a) | clip(a, -0.5, 1)
tanh(a) + sqrt(abs(a)) + log(exp(a)) + sign(a) * floor(a) | maximum(a, a[0]) | sum(a) + mean(a)
sum(cube, 1) | prod(a, -1) | max(cube, 0) - min(cube, 0) | argmax(a, 1) | cumsum(a, 0) | sort(a)
argsort(a, axis=0) | flip(cube, 1) | transpose(cube, [2, 0, 1]) | reshape(cube, [-1, 8])
repeat(a, 2, 0) | round(index / 8 + 2)"""

windows = np.lib.stride_tricks.sliding_window_view(
    np.pad(image, [(0, 0), (1, 1), (1, 1), (0, 0)]), (3, 2), (1, 2))[:, ::2, ::2]
scattered = a.copy()
np.add.at(scattered, index, a[:3])
CASES = {
    **{text: eval(text, {**vars(np), "max": np.max, "min": np.min, "abs": abs, "round": np.round,
                         **INPUTS})
       for text in SAME_IN_NUMPY.replace("\n", " | ").split(" | ")},
    "transpose(cube)": cube.swapaxes(1, 2),
    "softmax(a, 0)": np.exp(a) / np.exp(a).sum(0),
    "a - max(a, 1, keep=1)": a - a.max(1, keepdims=True),
    "cast(a, f16)": a.astype("float16"),
    "cast(a * 99, i8, floor)": np.floor(a * 99).clip(-128, 127),
    "bits(a, f16)": a.astype("float16").view("uint16"),
    "concat(a, transpose(b), 0)": np.concatenate([a, b.T]),
    "stack(a, -a, axis=-1)": np.stack([a, -a], -1),
    "pad(a, 1, 2, 1, 9)": np.pad(a, [(0, 0), (2, 1)], constant_values=9),
    "gather(a, index, 1)": a[:, index],
    "gather_along(a, argsort(a)[:, :2])": np.sort(a)[:, :2],
    "scatter_add(a, index, a[:3])": scattered,
    "to_layout(a, nz, 4)": np.pad(a, [(0, 11), (0, 1)]).reshape(16, 2, 4).swapaxes(0, 1).ravel(),
    "conv2d(image, filters, 2, 1, groups=2)": np.einsum(
        "nhwgcij,ijcgo->nhwgo", windows.reshape(2, 3, 4, 2, 2, 3, 2),
        filters.reshape(3, 2, 2, 2, 3)).reshape(2, 3, 4, 6),
    "img2col(image[0], 3, 2, stride=2, pad=1)": windows[0].transpose(0, 1, 3, 4, 2).reshape(12, 24),
    "sort(permutation(9))": np.arange(9),
}

write("nothing.s", ".kernel nothing, aiv\nret\n")
text = 'version = 1\nkernel = "nothing.s"\n[[launch]]\nargs = []\n[let]\n'
for name, array in INPUTS.items():
    np.save(name, array)
    text += f"{name} = \"load('{name}.npy')\"\n"
for number, (expression, golden) in enumerate(CASES.items()):
    np.save(f"golden{number}", np.asarray(golden, "float64"))
    text += (f'[[arg]]\nname = "{expression}"\ntype = "f32"\ninit = "{expression}"\n'
             f'expect_file = "golden{number}.npy"\n')
done = kiln("run", write("all.toml", text))
assert done.stdout.count("matches its golden") == len(CASES)
