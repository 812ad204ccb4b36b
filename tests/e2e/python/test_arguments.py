"""Views, shared memory, scalars, structs and device buffers."""
import array
from dataclasses import dataclass

import numpy as np
import pytest
from conftest import FIRMWARE, KERNELS

import kiln


def test_strided_views_are_packed_and_land_in_place(module):
    source, target = np.arange(12, dtype=np.int32).reshape(3, 4), np.full(25, -1, np.int32)
    module.increment(source.T, target[::-2][:12], 12)
    assert np.array_equal(target[::-2][:12], source.T.ravel() + 1)
    assert (target[1::2] == -1).all() and target[0] == -1


def test_arguments_that_share_memory_share_it_on_the_device(module):
    values = np.zeros(6, np.int32)
    module.increment(values[:5], values[1:], 5)
    assert values.tolist() == [0, 1, 2, 3, 4, 5]
    module.increment(values[::2], values[::2], 3)
    module.increment(values[::2], values[1::2], 3)
    assert values.tolist() == [1, 2, 3, 4, 5, 6]


def test_neighbouring_slices_are_separate_buffers(module):
    values = np.zeros(32, np.int32)
    with pytest.raises(kiln.KernelError, match="bounds"):
        module.increment(values[16:], values[:8], 16)
    assert not values[8:].any()


def test_what_cannot_be_written_is_refused_and_left_alone(module):
    square, out = np.arange(4, dtype=np.int32).reshape(2, 2), np.zeros(4, np.int32)
    module.increment(np.broadcast_to(np.int32(7), 4), out, 4)
    assert out.tolist() == [8] * 4
    repeating = np.lib.stride_tricks.as_strided(out, (4,), (0,))
    for target, why in [(bytes(16), "is read-only"), (square.T, "overlaps from"),
                        (repeating, "holds some elements twice")]:
        with pytest.raises(kiln.InputError, match=f"the kernel writes to, which {why}"):
            module.increment(square, target, 4)
    assert square.ravel().tolist() == [0, 1, 2, 3] and out.tolist() == [8] * 4


def test_buffer_protocol_and_dlpack(module):
    class Exported:
        def __dlpack__(self, **options):
            return np.arange(3, dtype=np.int32).__dlpack__(**options)

        def __dlpack_device__(self):
            return 1, 0

    target = array.array("i", [0, 0, 0])
    module.increment(Exported(), target, 3)
    assert target.tolist() == [1, 2, 3]


def test_scalars_follow_the_signature(module, capsys):
    out = np.zeros(4, np.float32)
    result = module.scalars(out, -128, np.int64(70000), 2, True, None)
    assert out.tolist() == [-128, 70000, 2, 1]
    assert result.output == capsys.readouterr().out == "count is 70000\n"
    good = dict(out=out, small=1, count=1, real=1.0, flag=False, optional=None)
    for change, error, text in [
            ({"small": 128}, kiln.InputError, "small: i8 takes a whole number from -128 to 127"),
            ({"count": -1}, kiln.InputError, "count: u32 takes"),
            ({"count": 1 << 32}, kiln.InputError, "count: u32 takes"),
            ({"real": 1e39}, kiln.InputError, "real: .* beyond the range of f32"),
            ({"flag": 2}, kiln.InputError, "flag: a bool cannot be 2"),
            ({"count": 1.5}, TypeError, "count is u32, and takes an integer"),
            ({"count": out}, TypeError, "count is u32, and takes a number"),
            ({"out": 5}, TypeError, "out is a pointer"),
            ({"out": [0.0] * 4}, TypeError, "out is a pointer"),
            ({"out": np.zeros(4)}, TypeError, "out points to f32, but the tensor is float64"),
            ({"out": out.astype(">f4")}, TypeError, "big-endian"),
            ({"sink": "auto"}, kiln.InputError, "did you mean 'sync'")]:
        with pytest.raises(error, match=text):
            module.scalars(**{**good, **change})
    with pytest.raises(TypeError, match=r"scalars\(out: ptr, small: i8.* takes 6 arguments"):
        module.scalars(out, 1)
    with pytest.raises(AttributeError, match="has no kernel 'scalar'; it has .*scalars"):
        module.scalar


@dataclass
class Window:
    first: int
    count: int


@dataclass
class Tiling:
    mode: int
    windows: list
    step: int
    scale: float


@pytest.mark.parametrize("kernel", ["by_value", "by_address"])
def test_structs_are_laid_out_from_debug_information(module, kernel):
    fields = {"mode": "negated", "windows": [{}, {"first": 3, "count": 4}],
              "step": -8, "scale": 2.5}
    plain = np.array([1, 0, 0, 3, 4, 8], "<u2").tobytes() + np.float32(2.5).tobytes()
    assert module.struct("Tiling", **fields) == plain
    for tiling in fields, Tiling(1, [Window(0, 0), Window(3, 4)], -8, 2.5), plain:
        out = np.zeros(3, np.float32)
        module[kernel](tiling, out)
        assert out.tolist() == [-2.5, 403, -8]
    for change, text in [({"step": 8}, "tiling.step has 4 bits"),
                         ({"windows": [{}] * 3}, "room for 2 elements"),
                         ({"windows": [{"count": 1 << 16}]}, r"tiling.windows\[0\].count: u16"),
                         ({"scales": 1}, "scales")]:
        with pytest.raises(kiln.InputError, match=text):
            module[kernel]({**fields, **change}, out)


def test_device_buffers_live_across_launches():
    device = kiln.Device()
    module = kiln.load(KERNELS, device=device)
    counts = device.copy_of(np.arange(4, dtype=np.int32))
    module.increment(counts, counts, 4)
    with pytest.raises(kiln.KernelError):
        module.hang(counts)
    module.increment(counts, counts, 4, explore=2)
    assert counts.numpy().tolist() == [2, 3, 4, 5]

    out = device.zeros(1, np.int32)
    module.follow(np.array([counts.address + 4], np.uint64), out)
    assert np.asarray(out).tolist() == [3]
    with pytest.raises(kiln.InputError, match="its address has been taken"):
        module.increment(counts, counts, 4, seed=1)
    counts.free()
    with pytest.raises(kiln.InputError, match="has been freed"):
        module.increment(counts, counts, 4)


def test_several_devices():
    xs = [np.full(256, 10.0**rank, np.float32) for rank in range(3)]
    sums = [np.zeros(256, np.float32) for _ in xs]
    kiln.load(FIRMWARE / "devices/ring.s", devices=3).ring(
        kiln.per_device(*xs), kiln.scratch(1024), kiln.per_device(*sums), kiln.scratch(64))
    assert [total[0] for total in sums] == [110, 101, 11]
