"""Long runs: on all cores, with a progress bar."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from joblib import Parallel, delayed
from rich.console import Console
from rich.progress import track

Task = TypeVar("Task")
Result = TypeVar("Result")


def run_all(work: Callable[[Task], Result], tasks: Sequence[Task], title: str) -> list[Result]:
    """The results in order. The variable LOKY_MAX_CPU_COUNT limits the cores that are used."""
    jobs = -1 if len(tasks) > 1 else 1  # starting the workers takes a second
    results = Parallel(n_jobs=jobs, return_as="generator")(delayed(work)(task) for task in tasks)
    return list(shown(results, len(tasks), title))


def shown(steps: Iterable[Task], total: int, title: str) -> Iterable[Task]:
    console = Console(stderr=True)
    quiet = not console.is_terminal
    return track(steps, title, total, console=console, transient=True, disable=quiet)
