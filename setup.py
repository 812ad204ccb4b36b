"""Has `make` build the compiled half of the package, and installs all of Kiln inside it."""
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

from setuptools import Extension, setup  # type: ignore[import]
from setuptools.command.build_ext import build_ext  # type: ignore[import]

ROOT = Path(__file__).resolve().parent


class BuildWithMake(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Extension) -> None:
        module = Path(self.get_ext_fullpath(extension.name)).resolve()
        subprocess.run(["make", f"PYTHON={sys.executable}", f"PREFIX={module.parent}", "DESTDIR=",
                        "python", "install"], cwd=ROOT, check=True)
        self.copy_file(ROOT / f"build/python/kiln/_native.{sysconfig.get_config_var('SOABI')}.so",
                       module)


setup(version=re.findall(r'"([\d.]+)"', (ROOT / "tools/version.h").read_text(encoding="utf-8"))[0],
      ext_modules=[Extension("kiln._native", [])], cmdclass={"build_ext": BuildWithMake})
