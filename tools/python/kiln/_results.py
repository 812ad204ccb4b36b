"""What a launch gives back, and what it raises."""
import html
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ._binding import InputError

__all__ = ["Finding", "InputError", "KernelError", "KernelWarning", "Result", "Site"]


@dataclass(frozen=True)
class Site:
    """The innermost line of the user's source."""
    file: str
    line: int
    pc: int
    core: str
    pipe: str
    note: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Finding:
    kind: str
    severity: str
    message: str
    fix: str
    count: int
    sites: tuple[Site, ...]
    confirmed: bool | None = None  # with confirm=True
    replay: tuple[str, ...] = ()

    @classmethod
    def from_report(cls, entry: dict[str, Any]) -> "Finding":
        sites = tuple(Site(*(site[key] for key in ("file", "line", "pc", "core", "pipe", "note")))
                      for site in entry["sites"])
        return cls(entry["kind"], entry["severity"], entry["message"], entry["fix"], entry["count"],
                   sites, entry.get("confirmed"), tuple(entry.get("replay", ())))

    def __str__(self) -> str:
        place = f"{self.sites[0]}: " if self.sites and self.sites[0].file else ""
        fix = f"\n  fix: {self.fix}" if self.fix else ""
        return f"{place}{self.severity}: {self.message} [{self.kind}]{fix}"


@dataclass(frozen=True, repr=False)
class Result:
    name: str
    report_json: str
    summary: str
    output: str  # what the kernel printed
    profile: str = ""  # with profile=True: what `kiln profile` prints
    page: str = ""  # and its HTML page
    tiling: str = ""  # of an operator: what its host half printed and chose

    @cached_property
    def report(self) -> dict[str, Any]:
        """What `kiln run --report` writes."""
        report: dict[str, Any] = json.loads(self.report_json)
        return report

    @cached_property
    def findings(self) -> list[Finding]:
        return [Finding.from_report(entry) for entry in self.report["findings"]]

    @property
    def status(self) -> str:
        return str(self.report["status"])

    @property
    def cycles(self) -> int:
        return int(self.report["cycles"])

    @property
    def time_us(self) -> float:
        return float(self.report["time_us"])

    @property
    def pipes(self) -> dict[str, float]:
        """The share of the time, from 0 to 1, for which each pipe was busy."""
        return {name: pipe["busy_us"] / self.time_us if self.time_us else 0.0
                for name, pipe in self.report["pipes"].items()}

    def __repr__(self) -> str:
        return f"<{self.name}: {self.summary.strip().splitlines()[-1]}>"

    def _repr_html_(self) -> str:
        if not self.page:
            return f"<pre>{html.escape(repr(self))}</pre>"
        return (f'<iframe sandbox="allow-scripts" title="{html.escape(self.name)}" '
                f'style="width:100%;height:720px;border:0" srcdoc="{html.escape(self.page)}">'
                "</iframe>")


class KernelError(RuntimeError):
    """Error findings, a wrong golden, a fault, a deadlock or a spent budget."""

    def __init__(self, text: str, result: Result) -> None:
        super().__init__(text, result)
        self.result = result

    @property
    def findings(self) -> list[Finding]:
        return self.result.findings

    def __str__(self) -> str:
        return str(self.args[0])


class KernelWarning(UserWarning):
    """A finding that is no error, or a note about the run."""
