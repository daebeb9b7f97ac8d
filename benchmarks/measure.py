"""Wall-clock time and peak memory, of calls and of whole commands."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")
PROTOLABEL = Path(sys.executable).with_name("protolabel")
# A child's peak starts from its parent's size, so commands are started from a small process in between.
LAUNCHER = """
import os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[2:]).pid, 0)
open(sys.argv[1], "w").write(f"{time.perf_counter() - started} {usage.ru_maxrss}")
sys.exit(status != 0)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float | None = None  # resident, mapped store pages included
    output: str = ""

    def __str__(self) -> str:
        time_taken = f"{self.seconds:.{2 if self.seconds < 10 else 0}f} s"
        return time_taken if self.gigabytes is None else f"{time_taken}, {self.gigabytes:.1f} GB"


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def run_program(*command: object) -> Cost:
    with tempfile.NamedTemporaryFile("r") as figures:
        launch = [sys.executable, "-c", LAUNCHER, figures.name, *map(str, command)]
        done = subprocess.run(launch, capture_output=True, text=True, env=os.environ | {"PYTHONUTF8": "1"})
        if done.returncode:
            raise RuntimeError(f"{command} failed:\n{done.stderr[-2000:]}")
        seconds, peak = map(float, figures.read().split())
    return Cost(seconds, peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024), done.stdout)


def protolabel(*arguments: object) -> Cost:
    return run_program(PROTOLABEL, *arguments)
