"""Tensors, sources and cases as people save them, and input files that are wrong."""
import os
import resource
import subprocess
from pathlib import Path

import numpy as np

from command_line import COPY, KILN, arguments, kiln, report_of, run_tests, write

write("copy.s", COPY)
CUBE = np.arange(24, dtype="<f4").reshape(2, 3, 4)


def copy(source, target="out:f32:2x3x4:out.npy", size=96, **expectations):
    return kiln("run", "copy.s", *arguments(source, target, f"u64:{size}"), **expectations)


def test_every_form_of_npy():
    for version in (1, 2, 3):
        for array in (CUBE, CUBE.astype(">f4"), np.asfortranarray(CUBE.astype(">f4"))):
            with open("in.npy", "wb") as file:
                np.lib.format.write_array(file, array, (version, 0))
            copy("in:in.npy")
            assert np.array_equal(np.load("out.npy"), CUBE)


def test_every_type_keeps_its_numpy_name():
    for name in "f32 f16 i8 u8 i16 u16 i32 u32 i64 u64".split():
        array = CUBE.astype(f"{name[0]}{int(name[1:]) // 8}")
        np.save("in", array)
        copy(f"in:{name}:2x3x4:in.npy", f"out:{name}:2x3x4:out.npy", array.nbytes)
        assert np.load("out.npy").dtype == array.dtype
        assert np.array_equal(np.load("out.npy"), array)


def test_raw_files_and_bits_of_other_formats():
    CUBE.tofile("a:b 数据.bin")
    copy("in:a:b 数据.bin", "out:bf16:48:出 力.npy")
    copy("in:bf16:48:出 力.npy", "inout:f32:24:a:b 数据.bin:out.bin")
    assert Path("out.bin").read_bytes() == CUBE.tobytes()


def test_bad_inputs_name_both_sides_and_leave_outputs_alone():
    np.save("in", CUBE)
    np.save("double", CUBE.astype("float64"))
    Path("cut.npy").write_bytes(Path("in.npy").read_bytes()[:-5])
    Path("short.bin").write_bytes(bytes(90))
    write("out.npy", "old")
    for source, phrases in {
        "in:missing.npy": ["missing.npy", "No such file"],
        "in:cut.npy": ["truncated", "96 bytes", "91 follow"],
        "in:f16:2x3x4:in.npy": ["f32 2x3x4", "f16 2x3x4"],
        "in:i32:2x3x4:in.npy": ["f32 2x3x4", "i32 2x3x4"],
        "in:f32:4x3x2:in.npy": ["f32 2x3x4", "f32 4x3x2"],
        "in:f32:24:short.bin": ["90 bytes", "96 bytes"],
        "in:double.npy": ["float64", "astype"],
        "in:f31:24:in.npy": ["'f31' is not a type"],
        "in:f32:2*12:in.npy": ["not a shape"],
        "in:.": ["directory"],
    }.items():
        copy(source, status=2, says=phrases)
        assert Path("out.npy").read_text() == "old"
    copy("in:in.npy", "out:f32:24:nowhere/out.npy", status=2, says="cannot write")


def test_a_full_disk_leaves_the_old_output_whole():
    write("big.bin", "old")
    before = set(os.listdir())
    done = subprocess.run(
        [KILN, "run", "copy.s", *arguments("scratch:64", "out:u8:100000:big.bin", "u64:64")],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        capture_output=True, text=True)
    assert done.returncode == 2 and "cannot write" in done.stderr, done
    assert Path("big.bin").read_text() == "old" and set(os.listdir()) == before


def test_text_files_as_editors_save_them():
    case = ('# 测试\nversion = 1\nchips = ["chip.toml"]\narg = [\n'
            '\t{ name = "x", type = "u8", shape = 64, init = "iota()" },\n'
            '\t{ type = "u8", shape = 64, expect = "x" },\n\t{ type = "u64", value = 64 },\n]\n')
    files = {"k.s": "// 拷贝\n" + COPY.replace("tload", "TLOAD"), "k.toml": case,
             "chip.toml": '# 芯片\nversion = 1\nextends = "220x"\n'}
    cycles = set()
    for encoding, ending in (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("gbk", "\r\n"),
                             ("utf-16", "\n")):
        folder = Path(f"我的 {encoding}")
        folder.mkdir()
        for name, text in files.items():
            (folder / name).write_bytes(text.rstrip().replace("\n", ending).encode(encoding))
        cycles.add(report_of("run", folder / "k.toml")["cycles"])
    assert len(cycles) == 1


def test_assembly_pasted_from_a_page():
    pasted = COPY.replace("  tload   ", "\u3000tload\xa0").replace(".ifndef", "\ufeff.ifndef")
    words = arguments("scratch:64", "scratch:64", "u64:64")
    assert report_of("run", write("pasted.s", pasted + "\x1a"), *words)["cycles"] == \
        report_of("run", "copy.s", *words)["cycles"]
    kept = write("kept.s", 'print "a\xa0b"\nret\n')
    assert kiln("run", kept).stdout.startswith("a\xa0b\n")


def test_headers_that_clang_cannot_read_as_they_are():
    # In GBK this character ends in a backslash's byte, which would join the next line to it.
    Path("outer.h").write_bytes('// 乗\r\n#include "inner.h"\r\n#if 1 // 乗\r\n#endif'.encode("gbk"))
    Path("inner.h").write_bytes("#define VALUE 42".encode("utf-16"))
    source = '#include "outer.h"\n__global__ __vector__ void k() { printf("%d", VALUE); }'
    assert kiln("run", write("k.cpp", source)).stdout.startswith("42\n")


run_tests(globals())
