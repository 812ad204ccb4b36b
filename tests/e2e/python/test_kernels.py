"""Values against NumPy, and bugs as exceptions. With PyTorch installed, on its tensors too."""
import pickle
import subprocess
import sys

import numpy as np
import pytest
from conftest import FIRMWARE, KERNELS

import kiln

random = np.random.default_rng(1)


def normal(*shape, dtype=np.float32):
    return random.normal(size=shape).astype(dtype)


@pytest.fixture(params=["numpy", "torch"])
def tensor(request):
    """Makes a tensor that shares the array's memory."""
    return np.asarray if request.param == "numpy" else pytest.importorskip("torch").from_numpy


@pytest.fixture(params=["ml_dtypes", "torch"])
def bf16(request):
    """Makes a bf16 tensor on an array of its bits."""
    library = pytest.importorskip(request.param)
    if request.param == "torch":
        return lambda bits: library.from_numpy(bits.view(np.int16)).view(library.bfloat16)
    return lambda bits: bits.view(library.bfloat16)


def bf16_bits(values):
    bits = values.astype(np.float32).view(np.uint32)
    return ((bits + 0x7fff + (bits >> 16 & 1)) >> 16).astype(np.uint16)


def from_bf16_bits(bits):
    return (bits.astype(np.uint32) << 16).view(np.float32)


def marked_line(mark):
    lines = KERNELS.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"@{mark}"))


def test_add(tensor):
    x, y, z = normal(10001), normal(10001), np.zeros(10001, np.float32)
    result = kiln.load(FIRMWARE / "ascendc/add.cpp").add[3](tensor(x), tensor(y), tensor(z), 10001)
    assert np.array_equal(z, x + y)
    assert result.status == "ok" and result.findings == []
    assert result.cycles == result.report["cycles"] > 0 and result.time_us > 0
    assert 0 < result.pipes["mte2"] <= 1 and result.pipes["m"] == 0


def test_softmax(tensor):
    x, y = normal(5, 301), np.zeros((5, 301), np.float32)
    kiln.load(FIRMWARE / "ascendc/softmax.cpp").softmax[2](tensor(x), tensor(y), rows=5, cols=301)
    np.testing.assert_allclose(y, np.exp(x) / np.exp(x).sum(1, keepdims=True), rtol=1e-5)


def test_tscm_matmul(tensor):
    a, b, bias = normal(48, 32, dtype=np.float16), normal(32, 70, dtype=np.float16), normal(70)
    c = np.zeros((48, 70), np.float32)
    a_in_fractals = a.reshape(48, 2, 16).swapaxes(0, 1)
    tensors = map(tensor, (a_in_fractals, b, bias, c))
    kiln.load(FIRMWARE / "cube/tscm.cpp").tscm[2](*tensors, 48, 70, 32)
    np.testing.assert_allclose(c, a.astype(np.float32) @ b.astype(np.float32) + bias, atol=1e-4)


def test_operator(tensor):
    scale_shift = kiln.operator(FIRMWARE / "operators/scale_shift")
    x, shift = normal(33, 7).T, normal(33)
    y = scale_shift(tensor(x), tensor(shift), scale=3.0)
    assert isinstance(y, type(tensor(x)))
    np.testing.assert_allclose(y, x * 3 + shift, atol=1e-6)

    given = np.zeros((7, 66), np.float32)
    y, result = scale_shift.run(tensor(x), y=tensor(given[:, ::2]), scale=np.float32(2))
    assert np.array_equal(given[:, ::2], x * 2) and not given[:, 1::2].any()
    assert result.cycles > 0 and "blocks" in result.tiling
    with pytest.raises(TypeError, match=r"ScaleShift\(x, shift, scale\) has no 'scael'"):
        scale_shift(x, scael=3)
    with pytest.raises(kiln.InputError, match="f32"):
        scale_shift(x.astype(np.int8))


def test_bf16(module, bf16):
    x, y, z = bf16_bits(normal(64)), bf16_bits(normal(64)), np.zeros(128, np.uint16)
    module.add_bf16(bf16(x), bf16(y), bf16(z)[::2])
    assert np.array_equal(z[::2], bf16_bits(from_bf16_bits(x) + from_bf16_bits(y)))
    with pytest.raises(kiln.KernelError, match="race"):
        module.copy(bf16(x), bf16(y), ordered=False)
    with pytest.raises(kiln.KernelError, match="deadlock"):
        module.hang(bf16(x))


def test_a_race_raises_what_the_command_line_prints(module, tensor, tmp_path):
    source, target = np.arange(128, dtype=np.uint8), np.zeros(128, np.uint8)
    with pytest.raises(kiln.KernelError) as caught:
        module.copy(tensor(source), tensor(target), ordered=False)
    race, = (finding for finding in caught.value.findings if finding.kind == "race")
    assert {site.line for site in race.sites} == {marked_line("load"), marked_line("store")}
    assert pickle.loads(pickle.dumps(caught.value)).findings == caught.value.findings

    source.tofile(tmp_path / "from.bin")
    printed = subprocess.run(
        [sys.executable, "-m", "kiln", "run", KERNELS, "--kernel", "copy", "--arg", "in:from.bin",
         "--arg", "out:u8:128:to.bin", "--arg", "u8:0"],
        cwd=tmp_path, capture_output=True, text=True)
    assert str(caught.value) + "\n" == printed.stderr + printed.stdout

    module.copy(tensor(source), tensor(target), ordered=True)
    assert np.array_equal(target, source)


def test_a_coherence_bug_raises_and_gives_the_stale_values(tensor):
    module, out = kiln.load(FIRMWARE / "ascendc/scalar_then_dma.cpp"), np.full(8, 9, np.float32)
    with pytest.raises(kiln.KernelError) as caught:
        module.bug(tensor(out))
    assert "stale-read" in [finding.kind for finding in caught.value.findings]
    assert not out.any()
    module.fix_flush(tensor(out))
    assert np.array_equal(out, np.arange(1, 9))


def test_the_next_launch_works_after_any_failure(module, tensor):
    values = np.zeros(4, np.int32)
    before = module.increment(tensor(values), tensor(values), 4)
    for status, launch in [("deadlock", lambda: module.hang(None)),
                           ("fault", lambda: module.follow(np.array([1 << 50]), tensor(values))),
                           ("limit", lambda: module.count_up(None, 10**6, max_cycles=9999))]:
        with pytest.raises(kiln.KernelError) as caught:
            launch()
        assert caught.value.result.status == status
        assert module.increment(tensor(values), tensor(values), 4).cycles == before.cycles
    assert np.array_equal(values, [4] * 4)
