"""Prints the model against silicon for each row of silicon.csv."""
import sys

from model import predict, read_rows, summary
from workloads import NOT_REBUILT, STEPS


def main(kiln: str) -> int:
    rows = {row.id: row for row in read_rows()}
    model = {}
    print(f"{'row':30}{'silicon':>13}{'model':>13}{'error':>9}  unit")
    for row in rows.values():
        model[row.id] = predict(kiln, row, {})
        print(f"{row.id:30}{row.value:13.2f}{model[row.id]:13.2f}"
              f"{model[row.id] / row.value - 1:+9.1%}  {row.unit}", flush=True)
    print("\nNot rebuilt:")
    for name, reason in NOT_REBUILT.items():
        print(f"  {name}: {reason}")
    print("\nOptimisation steps, as speed-ups on silicon and in the model:")
    for before, after in STEPS:
        print(f"  {before + ' -> ' + after:58}{rows[before].value / rows[after].value:8.2f}"
              f"{model[before] / model[after]:8.2f}")
    gains = sum(model[before] > model[after] for before, after in STEPS)
    print(f"\n{gains} of {len(STEPS)} steps gain in the model")
    print(summary([model[name] / row.value - 1 for name, row in rows.items()]))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
