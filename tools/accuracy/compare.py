"""Prints the model against silicon for each row of silicon.csv."""
import sys

from model import predict, read_rows, summary
from rebuilt import NOT_REBUILT, STEPS


def main(kiln: str) -> int:
    errors = []
    print(f"{'row':30}{'silicon':>13}{'model':>13}{'error':>9}  unit")
    for row in read_rows():
        model = predict(kiln, row, {})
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
        speed_up = predict(kiln, rows[before], {}) / predict(kiln, rows[after], {})
        gains += speed_up > 1
        print(f"  {before + ' -> ' + after:58}{rows[before].value / rows[after].value:8.2f}"
              f"{speed_up:8.2f}")
    print(f"\n{gains} of {len(STEPS)} steps gain in the model")
    print(summary(errors))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
