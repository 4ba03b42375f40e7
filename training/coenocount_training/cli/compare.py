from typing import Annotated

from typer import Option

from coenocount_training.cli.recipe_options import RECIPE_HELP, Label, Source, parse_recipe
from coenocount_training.stages.recipes import RECIPES


def compare(
    source: Source,
    recipe: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"Repeat it; by default the named ones. {RECIPE_HELP}"),
    ] = None,
    folds: Annotated[int, Option(metavar="N", min=2, help="Of the outer cross-validation.")] = 10,
    label: Label = None,
) -> None:
    """Score recipes by nested cross-validation.

    Equal rows, and rows with the same name in a column `sample`, stay in one fold.
    """
    recipes = {text: parse_recipe(text) for text in recipe or RECIPES}

    from sklearn.metrics import accuracy_score, f1_score

    from coenocount.cli.display import console, plain_table
    from coenocount_training.stages.fitting import cross_validate
    from coenocount_training.stages.sources import read_source

    report, tables = plain_table("Recipe", "Accuracy, %", "Mean F of the classes, %"), {}
    for text, chosen in recipes.items():
        key = (chosen.threshold, chosen.descriptors) if source.is_dir() else None
        if key not in tables:
            tables[key] = read_source(source, chosen, label)
        table = tables[key]
        predicted = cross_validate(chosen, table.features, table.labels, table.samples, folds)
        accuracy = accuracy_score(table.labels, predicted)
        mean_f = f1_score(table.labels, predicted, average="macro")
        report.add_row(text, f"{100 * accuracy:.2f}", f"{100 * mean_f:.2f}")
    console().print(report)
