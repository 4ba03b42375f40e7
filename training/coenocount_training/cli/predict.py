from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument

from coenocount.cli.exits import print_json
from coenocount.cli.options import AsJson
from coenocount.files import printable


def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A file that `fit` wrote.")],
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="Photos; or tables, if the model was fitted to one."),
    ],
    as_json: AsJson = False,
) -> None:
    """Name the species in each photo, or the class of each row."""
    from coenocount_training.stages.models import RecipeModel

    loaded, predictions = RecipeModel.read(model), []
    if loaded.columns:
        from coenocount_training.tables import read_table
        from coenocount_training.tables.features import feature_columns

        for table in map(read_table, files):
            names = [f"{table.name}, line {line}" for line in table.lines]
            predictions += loaded.predict(names, feature_columns(table, loaded.columns))
    else:
        from coenocount_training.leaves.photos import describe_photos

        features = describe_photos(files, loaded.recipe)
        predictions = loaded.predict([*map(printable, files)], features)

    if as_json:
        print_json({"predictions": [*map(asdict, predictions)]})
        return
    for item in predictions:
        doubt = f", {item.doubt}" if item.doubt else ""
        print(f"{item.name}: {printable(item.label)} ({item.probability:.0%}{doubt})")
