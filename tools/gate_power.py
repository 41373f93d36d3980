"""How often `compare --fail-if-worse` fails equal runs, and 10-point drops, in simulation."""

from itertools import product

from tools.fixtures.simulation import gate_failure_rate

DRAWS = 4_000
ROWS = 550


def main() -> None:
    print("cluster  runs alike  equal, at most  55% to 45%  75% to 65%  90% to 80%")
    for largest, alike in product((1, 8), (0.9, 0)):
        equal = max(gate_failure_rate(ROWS, largest, alike, p, p, DRAWS) for p in (0.5, 0.9))
        drops = (
            gate_failure_rate(ROWS, largest, alike, old - 0.1, old, DRAWS)
            for old in (0.55, 0.75, 0.9)
        )
        found = "".join(f"{share:12.1%}" for share in drops)
        print(f"{largest:7}  {alike:10}  {equal:14.1%}{found}", flush=True)


if __name__ == "__main__":
    main()
