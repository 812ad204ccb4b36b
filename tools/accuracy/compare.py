"""Prints the model against silicon for each row of silicon.csv, and fails if it has got worse."""
import statistics
import sys

from model import predict, read_rows, summary
from rebuilt import NOT_REBUILT, STEPS

# Today's errors, rounded up. Lower them when the model improves.
MAX_MEDIAN_ERROR = 0.015
MAX_MEAN_ERROR = 0.028
MAX_WORST_ERROR = 0.165


def regressions(errors: list[float], steps_lost: int) -> list[str]:
    sizes = [abs(error) for error in errors]
    limits = [("median", statistics.median(sizes), MAX_MEDIAN_ERROR),
              ("mean", statistics.mean(sizes), MAX_MEAN_ERROR),
              ("worst", max(sizes), MAX_WORST_ERROR)]
    found = [f"the {name} error has grown to {size:.2%}; the limit is {limit:.2%}"
             for name, size, limit in limits if size > limit]
    return found + ([f"{steps_lost} steps no longer gain"] if steps_lost else [])


def main(kiln: str) -> int:
    errors = []
    print(f"{'row':30}{'silicon':>13}{'model':>13}{'error':>9}  unit")
    for row in read_rows():
        model = predict(kiln, row)
        errors.append(model / row.value - 1)
        print(f"{row.id:30}{row.value:13.2f}{model:13.2f}{errors[-1]:+9.1%}  {row.unit}",
              flush=True)
    print("\nNot rebuilt:")
    for name, reason in NOT_REBUILT.items():
        print(f"  {name}: {reason}")

    print("\nOptimisation steps, as speed-ups on silicon and in the model:")
    rows = {row.id: row for row in read_rows(also={name for step in STEPS for name in step})}
    gains = 0
    for before, after in STEPS:
        speed_up = predict(kiln, rows[before]) / predict(kiln, rows[after])
        gains += speed_up > 1
        print(f"  {before + ' -> ' + after:58}{rows[before].value / rows[after].value:8.2f}"
              f"{speed_up:8.2f}")
    print(f"\n{gains} of {len(STEPS)} steps gain in the model")
    print("Our own assembly, to which the model is fitted:", summary(errors))
    worse = regressions(errors, len(STEPS) - gains)
    for regression in worse:
        print(f"error: {regression}", file=sys.stderr)
    return 1 if worse else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
