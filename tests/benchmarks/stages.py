"""The papers' stages on the objects of the `fast` path: `python -m tests.benchmarks.stages`.

Each classifier is fitted to the same simulated scenes, and scored on others.
"""

import numpy as np

from coenocount.cli.display import console, plain_table
from coenocount.models import load_model
from coenocount_training.cli.recipe_options import parse_recipe
from coenocount_training.examples import simulated_examples
from coenocount_training.stages.fitting import fit_recipe
from coenocount_training.svm import fit_classifier

SCENES = 200, 120  # to fit to, and to score on
RECIPES = (
    "best",
    "scenedesmus-paper",
    "best,selection=gain",
    "leaf-paper",
    "leaf-paper,classifier=tree",
    "leaf-paper,classifier=bayes",
)


def main():
    finder = load_model("scenedesmus").finder.onnx
    known, unseen = (
        simulated_examples("scenedesmus", finder, [(77, part, k) for k in range(count)])
        for part, count in enumerate(SCENES)
    )
    data = known.features, known.labels, known.samples
    fitted = {"the classifier of fast": fit_classifier(*data)}
    fitted |= {text: fit_recipe(parse_recipe(text), *data) for text in RECIPES}
    table = plain_table(f"{len(unseen.labels)} held-out objects", "Classed right, %")
    for name, classifier in fitted.items():
        right = classifier.predict(unseen.features) == unseen.labels
        table.add_row(name, f"{100 * np.mean(right):.1f}")
    console().print(table)


if __name__ == "__main__":
    main()
