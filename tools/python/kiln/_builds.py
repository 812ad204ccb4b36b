"""What is built from one path, under each set of options that launches have asked for."""
import os
from collections.abc import Callable
from functools import lru_cache
from typing import Generic, TypeVar

from ._options import Options
from ._session import shared

Built = TypeVar("Built")
_KEPT = 8


class Builds(Generic[Built]):
    def __init__(self, path: str | os.PathLike[str], options: Options,
                 make: Callable[[bytes, Options], Built]) -> None:
        folder, name = os.getcwdb(), os.fsencode(path)

        def build(options: Options) -> Built:
            if os.getcwdb() == folder:
                return make(name, options)
            # A test has changed folder since the path was given.
            return make(os.path.join(folder, name), options.relative_to(folder))

        self._options = options
        self._build = lru_cache(_KEPT)(build)

    def get(self, more: Options = Options()) -> Built:
        return self._build(shared.options.under(self._options).under(more))
