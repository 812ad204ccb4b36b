"""Launches from several threads, with a failed launch between good ones."""
import os
from concurrent.futures import ThreadPoolExecutor

import kiln
import numpy as np

os.environ.pop("LD_PRELOAD", None)  # the sanitizer is not for the programs that Kiln starts
module = kiln.load("firmware/vector/add.s")


def launch_many(thread):
    for round in range(12):
        x = np.full(1 << (6 + round), thread, np.float32)
        z = np.zeros_like(x)
        try:
            module.add[4](x, x, z, 1 << 30)
        except kiln.KernelError as error:
            assert error.findings[-1].kind == "bounds", error
        else:
            raise AssertionError("the overrun was not reported")
        module.add[4](x, x, z, x.size)
        assert (z == 2 * thread).all()


with ThreadPoolExecutor(4) as pool:
    list(pool.map(launch_many, range(1, 5)))
print("passed")
