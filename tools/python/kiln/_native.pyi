# Defined in bindings_main.cpp. api.h and operators.h say what each does.
from collections.abc import Sequence

version: str
max_blocks: int
default_chip: str


class InputError(ValueError):
    ...


class Member:
    name: str
    offset: int
    type: DataType
    first_bit: int
    bits: int


class DataType:
    name: str
    bytes: int
    element: DataType | None
    count: int
    members: list[Member]
    enumerators: dict[int, str]
    kind: str
    number: str


class Settings:
    devices: int
    def __init__(self, rows: Sequence[tuple[str, bytes]]) -> None: ...


class Image:
    is_compiled: bool
    kernels: list[str]
    def __init__(self, path: bytes, settings: Settings) -> None: ...
    def parameters(self, kernel: str) -> list[tuple[str, str]]: ...
    def parameter_types(self, kernel: str) -> list[DataType]: ...
    def types_with_member(self, name: str) -> list[DataType]: ...
    def type_named(self, name: str) -> DataType | None: ...


class Device:
    def __init__(self, settings: Settings) -> None: ...
    def allocate(self, size: int) -> int: ...
    def release(self, address: int) -> None: ...
    def write(self, address: int, source: int, size: int) -> None: ...
    def read(self, address: int, destination: int, size: int) -> None: ...


class Memory:
    data: int
    is_input: bool
    keeps_results: bool
    writable: bool
    golden: int


class Buffer(Memory):
    name: str
    resident_at: int | None
    type: str
    shape: Sequence[int]
    def __init__(self, name: str, argument: int, device: int, size: int) -> None: ...


class Argument:
    bits: int


class Outcome:
    exit_status: int
    warnings: list[str]
    stored: bool
    unwritable: int | None
    report: str
    diagnostics: str
    summary: str
    printed: str
    profile: str
    page: str


class Execution:
    outcome: Outcome
    def debug(self) -> None: ...
    def store_results(self) -> None: ...
    def close(self) -> None: ...


class StopSource:
    def request(self) -> None: ...


class OperatorTensor:
    parameter: str
    type: str
    shape: list[int]

    def __init__(self, parameter: str, type: str, shape: Sequence[int], format: str,
                 data: int) -> None: ...


class OperatorLaunch:
    def buffers(self) -> list[OperatorTensor]: ...
    def outputs(self) -> list[list[int]]: ...
    def is_input(self, buffer: int) -> bool: ...
    def description(self) -> str: ...
    def run(self, settings: Settings, memory: list[Memory], profile: bool) -> Execution: ...


class Operator:
    def __init__(self, folder: bytes, name: str, settings: Settings) -> None: ...
    def name(self) -> str: ...
    def describe(self) -> str: ...
    def inputs(self) -> list[tuple[str, str]]: ...
    def outputs(self) -> list[tuple[str, str]]: ...
    def attributes(self) -> list[str]: ...

    def prepare(self, inputs: list[OperatorTensor], outputs: list[OperatorTensor],
                attributes: dict[str, str]) -> OperatorLaunch: ...


def takes_several(option: str) -> bool: ...
def scalar(type: str, value: str) -> Argument: ...
def structure(content: bytes) -> Argument: ...
def pointer(buffer: int, offset: int) -> Argument: ...


def launch(settings: Settings, device: Device | None, image: Image, kernel: str, blocks: int,
           buffers: list[Buffer], arguments: list[list[Argument]], profile: bool,
           stop: StopSource | None) -> Execution: ...


def run(settings: Settings, path: bytes, profile: bool) -> Execution: ...
