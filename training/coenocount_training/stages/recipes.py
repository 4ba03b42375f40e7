"""A recipe names one choice for each stage. This module is quick to import, for `--help`."""

from dataclasses import dataclass

from coenocount.errors import UsageError

CHOICES = {
    "threshold": ("swarm", "swarm-2", "swarm-3", "otsu"),
    "descriptors": ("hog", "families", "all"),
    "scaling": ("standard", "weighted"),
    "selection": ("none", "forward", "gain", "discriminant"),
    "discretisation": ("none", "mdl"),
    "classifier": ("svm", "grid-svm", "network", "tree", "bayes"),
}


@dataclass(frozen=True)
class Recipe:
    """The defaults are the best that we have measured, on leaves and on algae."""

    threshold: str = "swarm"
    descriptors: str = "all"
    scaling: str = "weighted"
    selection: str = "none"
    keep: int = 20  # columns, where there is a selection
    discretisation: str = "none"
    classifier: str = "svm"

    def __post_init__(self) -> None:
        for stage, choices in CHOICES.items():
            if (choice := getattr(self, stage)) not in choices:
                raise UsageError(f"{stage} must be one of {', '.join(choices)}, not {choice!r}.")
        if self.keep < 1:
            raise UsageError(f"keep must be at least 1, not {self.keep}.")


RECIPES = {
    "best": Recipe(),
    "scenedesmus-paper": Recipe(
        "otsu", "families", "standard", "forward", keep=65, classifier="grid-svm"
    ),
    "leaf-paper": Recipe("swarm", "hog", "standard", "gain", keep=20, discretisation="mdl"),
}
