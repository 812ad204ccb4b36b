"""Fits the timing constants marked `fitted` to silicon.csv, and prints them.

Damped Gauss-Newton on logarithms, with a robust loss. It starts from the round guesses below and
never from the shipped values, so rows that are held out really are unseen.
"""
import math
import sys

import numpy as np

from model import Constants, Row, predict, read_rows, summary

GM = ("add.s", "copy.s", "matmul.s")
# The first guess, and the kernels whose time depends on the constant.
GUESSES: dict[str, tuple[float, tuple[str, ...]]] = {
    "block_start": (100, ("add.s", "copy.s")),
    "scalar_ub_access": (8, ("add.s",)),
    "hbm_tb_per_s": (1.6, GM),
    "hbm_write_cost": (1.2, ("add.s",)),
    "hbm_min_burst_bytes": (160, ("copy.s",)),
    "unaligned_burst_bytes": (200, ("copy.s",)),
    "same_line_cost": (1.5, ("copy.s",)),
    "l2_latency": (200, ("matmul.s",)),
    "hbm_latency": (400, ("add.s", "matmul.s")),
    "store_latency": (200, ("add.s",)),
    "dma_issue": (25, ("copy.s",)),
    "gm_ub_rate": (64, ("add.s", "copy.s")),
    "gm_l1_rate": (80, ("copy.s", "matmul.s")),
    "reformat_miss_burst": (10, ("copy.s", "matmul.s")),
    "on_chip_issue": (10, ("matmul.s",)),
    "on_chip_latency": (20, ("matmul.s",)),
    "mad_latency": (60, ("matmul.s", "unit.s")),
    "bank_write_conflict": (1, ("unit.s",)),
    "vector.binary.0": (25, ("add.s", "unit.s")),
}
ROUNDS = 3
NUDGE = 0.15
PULL = 0.06  # towards the guess, which holds a constant that no row pins down
ROBUST_FROM = 0.1


def fit(kiln: str, rows: list[Row]) -> Constants:
    names = list(GUESSES)
    start = np.log([GUESSES[name][0] for name in names])
    point = start.copy()
    for _ in range(ROUNDS):
        constants = {name: math.exp(value) for name, value in zip(names, point)}
        residuals = np.log([predict(kiln, row, constants) / row.value for row in rows])
        slopes = np.zeros((len(rows), len(names)))
        for i, row in enumerate(rows):
            base = predict(kiln, row, constants, quick=True)
            for j, name in enumerate(names):
                if row.workload.kernel in GUESSES[name][1]:
                    nudged = {**constants, name: constants[name] * math.exp(NUDGE)}
                    slopes[i, j] = math.log(predict(kiln, row, nudged, quick=True) / base) / NUDGE
        step = np.zeros(len(names))
        for _ in range(10):
            weights = (1 + ((residuals + slopes @ step) / ROBUST_FROM) ** 2) ** -0.25
            step = np.linalg.lstsq(
                np.vstack([slopes * weights[:, None], PULL * np.eye(len(names))]),
                np.concatenate([-residuals * weights, PULL * (start - point)]), rcond=None)[0]
        point += np.clip(step, -0.7, 0.7)
    return {name: float(f"{math.exp(value):.3g}") for name, value in zip(names, point)}


def main(kiln: str, hold_out: int | None) -> int:
    rows = read_rows()
    unseen = [] if hold_out is None else rows[hold_out % 3::3]
    errors = {}
    for chip in ("220x", "351x"):
        own = [row for row in rows if row.workload.chip == chip]
        constants = fit(kiln, [row for row in own if row not in unseen])
        print(chip, *(f"  {name} = {value:g}" for name, value in constants.items()), sep="\n",
              flush=True)
        errors.update({row: predict(kiln, row, constants) / row.value - 1 for row in own})
    print("fitted:", summary([errors[row] for row in rows if row not in unseen]))
    if unseen:
        print("held out:", summary([errors[row] for row in unseen]))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else None))
