"""Long runs: on all cores, with a progress bar."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from joblib import Parallel, delayed
from rich.console import Console
from rich.progress import track

Task = TypeVar("Task")
Result = TypeVar("Result")


def run_all(work: Callable[[Task], Result], tasks: Sequence[Task], title: str) -> list[Result]:
    """The results in order. The variable LOKY_MAX_CPU_COUNT limits the cores that are used."""
    console = Console(stderr=True)
    results = Parallel(n_jobs=-1, return_as="generator")(delayed(work)(task) for task in tasks)
    quiet = not console.is_terminal
    return list(track(results, title, len(tasks), console=console, transient=True, disable=quiet))
