from collections import Counter
from typing import Annotated

from typer import Option

from coenocount.files import printable, write_whole
from coenocount_training.cli.outputs import Output, check_model_path
from coenocount_training.cli.recipe_options import RECIPE_HELP, parse_recipe

SHIPPED_RECIPE = "scenedesmus-paper,scaling=weighted,classifier=svm"
TOLERANCES = (0.6, 0.7, 0.8, 0.9)


def paper_model(
    output: Output,
    scenes: Annotated[int, Option(metavar="N", min=12, help="A sixth are held out.")] = 600,
    seed: Annotated[int, Option(metavar="N", min=0)] = 1,
    recipe: Annotated[str, Option(metavar="NAME", help=RECIPE_HELP)] = SHIPPED_RECIPE,
) -> None:
    """Fit the model of `coenocount count --recipe paper` to simulated scenes."""
    chosen = parse_recipe(recipe)
    check_model_path(output)

    import numpy as np

    from coenocount.cli.display import console, plain_table
    from coenocount_training.scenedesmus import outlines
    from coenocount_training.scenedesmus.model import fit_paper_model

    fitted = fit_paper_model(chosen, scenes, seed)
    write_whole(output, fitted.content)
    screen, right = console(), fitted.predicted == fitted.truth
    screen.print(f"Wrote {printable(output)} ({len(fitted.content) / 1e6:.1f} MB).\n")
    classes = plain_table("Held-out objects", "Number", "Classed right, %")
    for name in ("all", *np.unique(fitted.truth)):
        rows = right if name == "all" else right[fitted.truth == name]
        classes.add_row(name, str(len(rows)), f"{100 * rows.mean():.1f}")

    scores = np.vstack([*map(outlines.pixel_scores, fitted.regions)])
    precision, recall, f_measure = 100 * scores.mean(axis=0)
    hoover = plain_table("Tolerance", *outlines.HOOVER_CLASSES)
    for tolerance in TOLERANCES:
        counts = sum(
            (outlines.hoover_classes(r, tolerance) for r in fitted.regions), Counter[str]()
        )
        shares = (f"{counts[name] / len(scores):.1%}" for name in outlines.HOOVER_CLASSES)
        hoover.add_row(f"{tolerance:.0%}", *shares)
    screen.print(classes)
    screen.print(
        f"\nOutlines of {len(scores)} coenobia that touch nothing: precision {precision:.1f}, "
        f"recall {recall:.1f}, F {f_measure:.1f}."
    )
    screen.print(hoover)
