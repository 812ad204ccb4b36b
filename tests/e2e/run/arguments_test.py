"""Arguments are checked against the kernel's signature."""
from pathlib import Path

from command_line import arguments, kiln, run_tests, write

write("k.cpp", """struct Sizes { unsigned long rows, cols; int batch; };
__global__ __vector__ void k(__gm__ float* out, unsigned n, signed char step, float scale,
                             double bias, bool flag, Sizes sizes) {
  printf("%u %d %.1f %.1f %d %d\\n", n, step, scale, bias, flag, sizes.batch);
}""")
kiln("cc", "k.cpp", "-o", "k.elf")
Path("sizes.bin").write_bytes(bytes(16) + bytes([9, 0, 0, 0]))
Path("short.bin").write_bytes(bytes(16))
RIGHT = ["scratch:64", "u32:7", "i8:-1", "f32:0.5", "f64:1.5", "u8:1", "struct:sizes.bin"]


def run_with(position, spec, **expectations):
    specs = [*RIGHT[:position], spec, *RIGHT[position + 1:]]
    return kiln("run", "k.elf", *arguments(*specs), **expectations)


def test_a_value_that_arrives_unchanged_will_do():
    for position, spec in ((0, "u64:0"), (1, "u32:7"), (1, "i64:7"), (2, "i32:-1"), (2, "u8:255")):
        assert run_with(position, spec).stdout.startswith("7 -1 0.5 1.5 1 9\n"), spec


def test_any_other_is_refused():
    for position, spec, given in (
        (0, "u32:64", "the integer 64"), (0, "f32:1", "a float"), (1, "scratch:64", "a buffer"),
        (1, "u64:4294967296", "the integer 4294967296"), (1, "i64:-1", "the integer -1"),
        (1, "struct:short.bin", "a structure"), (2, "u32:128", "the integer 128"),
        (3, "f64:0.5", "a float (f64)"), (3, "f16:0.5", "a float (f16)"),
        (3, "u32:1", "the integer"), (4, "f32:1.5", "a float (f32)"), (5, "u8:2", "the integer 2"),
        (6, "struct:short.bin", "a structure of 16 bytes"), (6, "scratch:24", "a buffer"),
    ):
        run_with(position, spec, status=2, says=[f"argument {position} of 'k'", f"but {given}"])


run_tests(globals())
