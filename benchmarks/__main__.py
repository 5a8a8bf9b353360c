"""Measure the figures of docs/performance.md, and print them as Markdown tables."""

import argparse
import sys
import traceback
from pathlib import Path

from benchmarks import baseline, commands, serial_time, tflite_memory
from benchmarks.quality import steps as quality
from benchmarks.workspace import Workspace

# In running order. The `quality` steps read the stores and models that the `baseline` steps write.
STEPS_BY_PART = {
    "baseline": baseline.STEPS,
    "limits": tflite_memory.STEPS | serial_time.STEPS,
    "commands": commands.STEPS,
    "quality": quality.STEPS,
}


def parse_arguments() -> argparse.Namespace:
    """Return the command-line arguments."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "data", type=Path, help="has clothing/, solar-cells/, grocery/, dogs/, scenes/ and features/"
    )
    parser.add_argument(
        "--peer-python",
        type=Path,
        default=sys.executable,
        help="an interpreter with transformers, timm, scikit-learn and h5py, for the baseline scripts",
    )
    parser.add_argument("--scratch", type=Path, required=True, help="keeps stores and models between runs")
    step_lists = [f"{part}: {', '.join(steps)}." for part, steps in STEPS_BY_PART.items()]
    parser.add_argument(
        "--only",
        nargs="+",
        metavar="NAME",
        choices=[name for part, steps in STEPS_BY_PART.items() for name in (part, *steps)],
        default=list(STEPS_BY_PART),
        help=f"parts, or steps of a part. {' '.join(step_lists)}",
    )
    return parser.parse_args()


def main() -> None:
    """Run the selected steps. A failed step does not stop the others, but makes the exit status 1."""
    arguments = parse_arguments()
    workspace = Workspace(
        data=arguments.data.resolve(),
        scratch=arguments.scratch.resolve(),
        peer_python=arguments.peer_python.absolute(),  # Resolving it would leave its virtual environment.
    )
    workspace.scratch.mkdir(parents=True, exist_ok=True)
    failed_steps = []
    for part, steps in STEPS_BY_PART.items():
        for name, run_step in steps.items():
            if part not in arguments.only and name not in arguments.only:
                continue
            try:
                run_step(workspace)
            except Exception:
                traceback.print_exc()
                failed_steps.append(name)
    if failed_steps:
        sys.exit(f"Some steps failed. Repeat them with --only {' '.join(failed_steps)}")


if __name__ == "__main__":
    main()
