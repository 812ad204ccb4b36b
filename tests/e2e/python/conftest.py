import os
from pathlib import Path

import pytest

import kiln

pytest_plugins = ["pytester"]
KERNELS = Path(__file__).with_name("kernels.cpp")
FIRMWARE = Path(os.environ["ROOT"]) / "firmware"


@pytest.fixture(scope="session")
def module():
    return kiln.load(KERNELS)
