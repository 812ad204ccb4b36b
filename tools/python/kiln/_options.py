"""From keywords to the rows of the option table that `kiln run` uses."""
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ._binding import native

# These change the image or the comparison, and not the device that runs it.
_NOT_OF_THE_MACHINE = frozenset(
    {"defines", "include_dirs", "ascendc", "optimisation", "cores", "rtol", "atol", "report"})
# These run a launch again from its inputs, or watch it from the start.
_NEED_A_NEW_DEVICE = frozenset({"explore", "confirm", "trace"})
_FOLDERS = frozenset({"include_dirs", "ascendc"})
_OTHER_FORMS = {
    "kernel": "write module.NAME", "blocks": "write module.NAME[BLOCKS]",
    "arg": "pass the arrays themselves", "expect": "give it with the launch",
    "case": "use kiln.run", "param": "use kiln.run", "gdb_port": "launch with debug=True",
    "html": "run `kiln profile`", "csv": "run `kiln profile`"}


def _text(value: object) -> bytes:
    if isinstance(value, bool):
        return b"1" if value else b"0"
    return os.fsencode(value if isinstance(value, (bytes, os.PathLike)) else str(value))


def _texts(name: str, value: Any) -> tuple[bytes, ...]:
    several = isinstance(value, Iterable) and not isinstance(value, (str, bytes))
    if not native.takes_several(name) and several:
        raise TypeError(f"{name} takes one value, not {value!r}")
    if isinstance(value, Mapping):
        return tuple(_text(key) + (b"" if item is None else b"=" + _text(item))
                     for key, item in value.items())
    return tuple(map(_text, value)) if several else (_text(value),)


@dataclass(frozen=True)
class Options:
    rows: tuple[tuple[str, tuple[bytes, ...]], ...] = ()

    def updated(self, keywords: Mapping[str, Any]) -> "Options":
        """A keyword replaces what was given before, and None leaves it."""
        given = {name: _texts(name, value) for name, value in keywords.items() if value is not None}
        return self.under(Options(tuple(given.items())))

    def under(self, other: "Options") -> "Options":
        return Options(tuple(sorted(dict(self.rows + other.rows).items()))) if other.rows else self

    def relative_to(self, folder: bytes) -> "Options":
        return self.under(Options(tuple((name, tuple(os.path.join(folder, text) for text in texts))
                                        for name, texts in self.rows if name in _FOLDERS)))

    def of_the_machine(self) -> "Options":
        return Options(tuple(row for row in self.rows if row[0] not in _NOT_OF_THE_MACHINE))

    def need_a_new_device(self) -> bool:
        return any(name in _NEED_A_NEW_DEVICE for name, _ in self.rows)

    def settings(self) -> native.Settings:
        return native.Settings([(name, text) for name, texts in self.rows for text in texts])


def launch_options(keywords: Mapping[str, Any]) -> Options:
    """For kernels that are launched on arrays, where some options have another form."""
    for name in keywords.keys() & _OTHER_FORMS.keys():
        raise TypeError(f"{name} is not a keyword here; {_OTHER_FORMS[name]}")
    return Options().updated(keywords)
