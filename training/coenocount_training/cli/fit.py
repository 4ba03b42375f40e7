from typing import Annotated

from typer import Option

from coenocount.files import printable, write_whole
from coenocount_training.cli.outputs import Output, check_model_path
from coenocount_training.cli.recipe_options import RECIPE_HELP, Label, Source, parse_recipe


def fit(
    source: Source,
    output: Output,
    recipe: Annotated[str, Option(metavar="NAME", help=RECIPE_HELP)] = "best",
    label: Label = None,
) -> None:
    """Fit a recipe to leaves or to any table, for `predict`."""
    chosen = parse_recipe(recipe)
    check_model_path(output, source)

    from coenocount_training.stages.fitting import fit_recipe
    from coenocount_training.stages.graphs import export_recipe
    from coenocount_training.stages.models import CARD_KEY, card_for
    from coenocount_training.stages.sources import read_source

    table = read_source(source, chosen, label)
    fitted = fit_recipe(chosen, table.features, table.labels, table.samples)
    write_whole(
        output, export_recipe(fitted, table.features, CARD_KEY, card_for(chosen, table.names))
    )
    print(
        f"Wrote {printable(output)}: {len(fitted.classes_)} classes, from {len(table.labels)} "
        f"examples of {table.features.shape[1]} descriptors. `compare` measures its accuracy."
    )
