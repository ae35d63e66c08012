"""Measures the rows of docs/benchmarks.md and publishes them. Run it through scripts/bench."""

import argparse
import sys
import time

import report
import spritecast as sc
from cloud import CheckError
from rows import ROWS
from timing import busy_share


def main() -> int:
    parser = argparse.ArgumentParser(
        "scripts/bench",
        description="Measure spritecast and its peers, and rewrite the figures in the docs.",
        epilog="`scripts/bench soak`, `mpi` and `gpu` run those benchmarks instead.",
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"all, or some of: {' '.join(ROWS)}")
    parser.add_argument("--print-only", action="store_true", help="leave the docs as they are")
    parser.add_argument("--again", action="store_true", help="add to the earlier runs, for a range")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"no row is called {unknown[0]!r}; the rows are {' '.join(ROWS)}")

    if not options.print_only and (missing := report.unpublished()):
        parser.error(f"{missing[0]} needs a docstring, and a place in docs/benchmarks.md")

    if (busy := busy_share()) > 0.2:
        print(f"warning: the cores are {busy:.0%} busy, which skews the ratios", file=sys.stderr)

    results: report.Results = {}
    failed = []
    for name in options.rows or ROWS:
        start = time.monotonic()
        try:
            results[name] = ROWS[name]()
        except (CheckError, sc.Error) as error:
            print(f"{name}: failed: {error}", file=sys.stderr)
            # An empty row takes any older figure out of the table.
            results[name] = []
            failed.append(name)
            continue
        print(f"{name} ({time.monotonic() - start:.0f} s)")
        for result in results[name]:
            measure, ours, against, figure, target, verdict = result.cells()
            print(f"  {measure}: {ours}\n    against {against or 'the target'}")
            print(f"    {figure}, target {target}  {verdict}", flush=True)
    if not options.print_only:
        report.publish(results, options.again)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
