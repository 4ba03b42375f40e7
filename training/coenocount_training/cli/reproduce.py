from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from coenocount.cli.exits import reporting

LEAF_SPLITS = 10

app = Typer(help="Rerun a paper's experiments.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
@reporting
def scenedesmus(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Holds the paper's four tables.")],
    quick: Annotated[bool, Option("--quick", help="One table, and fewer settings.")] = False,
) -> None:
    """The twelve experiments of the Scenedesmus paper, then nested cross-validation."""
    from coenocount.cli.display import console, plain_table
    from coenocount_training.scenedesmus import experiments
    from coenocount_training.scenedesmus.experiments import PUBLISHED, TABLES

    plan = experiments.QUICK if quick else experiments.Plan()
    tables, screen = experiments.read_tables(folder, plan), console()
    headers = [name.replace("aligned-", "aligned\n") for name in tables]

    ours, report = experiments.as_published(tables, plan), plain_table("Experiment", *headers)
    for (family, classifier), figures in PUBLISHED.items():
        published = dict(zip(TABLES, figures, strict=True))
        cells = (f"{ours[family, classifier, name]:.2f} ({published[name]:.2f})" for name in tables)
        report.add_row(f"{family}, {classifier}", *cells)
    screen.print("Accuracy in % by the paper's protocol: ours (published)")
    screen.print(report)

    report = plain_table("Recipe", *headers)
    for recipe in plan.nested:
        report.add_row(recipe, *(f"{experiments.nested(t, recipe):.2f}" for t in tables.values()))
    screen.print("\nAccuracy in % under nested cross-validation, copies of a crop in one fold")
    screen.print(report)


@app.command()
@reporting
def leaves(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Flavia: a subfolder a species.")],
    quick: Annotated[bool, Option("--quick", help="One random split, not ten.")] = False,
) -> None:
    """The nine experiments of the leaf paper, then our best recipe."""
    from coenocount.cli.display import console, plain_table
    from coenocount_training.leaves.experiments import run_experiments

    results = run_experiments(folder, 1 if quick else LEAF_SPLITS)
    spread = [] if quick else [f"Held out,\n{LEAF_SPLITS} splits"]
    report = plain_table(
        "Experiment", "Published", "Held out", *spread, "Last files\nheld out", "Training\nleaves"
    )
    for experiment, scores in results.items():
        (held_out, training), published = scores[0], experiment.published
        means = [f"{scores[:-1, 0].mean():.2f} ± {scores[:-1, 0].std(ddof=1):.2f}" for _ in spread]
        figures = f"{published:.2f}" if published else "", f"{held_out:.2f}"
        report.add_row(experiment.name, *figures, *means, f"{scores[-1, 0]:.2f}", f"{training:.2f}")
    screen = console()
    screen.print("F-measure in %, with 30 training and 10 test leaves of each species")
    screen.print(report)
