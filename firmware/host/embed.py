"""Runs the vector add through Kiln's C API: python3 embed.py LIBKILN.so KERNEL"""
import ctypes as c
import json
import sys

KILN_UNSIGNED = 1
COUNT = 10000


class Argument(c.Structure):
    _fields_ = [("kind", c.c_uint32), ("bytes", c.c_uint32), ("value", c.c_void_p)]


def load_library(path: str) -> c.CDLL:
    kiln = c.CDLL(path)
    handle, number, text = c.c_void_p, c.c_uint64, c.c_char_p
    kiln.kiln_last_error.restype = text
    kiln.kiln_open.restype, kiln.kiln_open.argtypes = handle, [text]
    kiln.kiln_load.restype, kiln.kiln_load.argtypes = handle, [handle, text, handle]
    kiln.kiln_alloc.restype, kiln.kiln_alloc.argtypes = number, [handle, text, number]
    kiln.kiln_write.argtypes = kiln.kiln_read.argtypes = [handle, number, handle, number]
    kiln.kiln_launch.argtypes = [handle, handle, text, c.c_uint32, handle, c.c_size_t]
    kiln.kiln_synchronize.argtypes = kiln.kiln_close.argtypes = [handle]
    kiln.kiln_report.restype, kiln.kiln_report.argtypes = text, [handle]
    kiln.kiln_findings.restype, kiln.kiln_findings.argtypes = text, [handle]
    return kiln


def main(library: str, kernel: str) -> int:
    kiln = load_library(library)

    def require(succeeded: object) -> None:
        if not succeeded:
            sys.exit(kiln.kiln_last_error().decode())

    require(machine := kiln.kiln_open(b"220x"))
    require(image := kiln.kiln_load(machine, kernel.encode(), None))
    values = (c.c_float * COUNT)(*range(COUNT))
    require(x := kiln.kiln_alloc(machine, b"x", c.sizeof(values)))
    require(z := kiln.kiln_alloc(machine, b"z", c.sizeof(values)))
    require(kiln.kiln_write(machine, x, values, c.sizeof(values)) == 0)

    words = [c.c_uint64(word) for word in (x, x, z, COUNT)]
    arguments = (Argument * 4)(*(Argument(KILN_UNSIGNED, 8, c.addressof(w)) for w in words))
    require(kiln.kiln_launch(machine, image, None, 4, arguments, len(arguments)) == 0)
    status: int = kiln.kiln_synchronize(machine)
    require(kiln.kiln_read(machine, z, values, c.sizeof(values)) == 0)

    sys.stderr.write(kiln.kiln_findings(machine).decode())
    report = json.loads(kiln.kiln_report(machine))
    print(f"{report['status']}: z[-1] = {values[-1]} after {report['cycles']} cycles")
    kiln.kiln_close(machine)
    return status


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], sys.argv[2]))
