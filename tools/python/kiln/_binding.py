"""The compiled half of the package."""
import sys

try:
    from . import _native as native
except ImportError as error:
    raise ImportError(f"Kiln is not built for this Python ({error}); run `make "
                      f"PYTHON={sys.executable}` in its checkout, or `pip install` it") from error

InputError = native.InputError

__all__ = ["InputError", "native"]
