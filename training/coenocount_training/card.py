"""A model's card: what it was fitted to, how it did, and where it must not be trusted."""

from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from sklearn.pipeline import Pipeline

from coenocount.files import write_whole
from coenocount.vision.objects import Model
from coenocount.vision.objects.features import DESCRIPTOR_VERSION
from coenocount_training.examples import Examples
from coenocount_training.export import export_model
from coenocount_training.scores import Scores, in_class_order

TEMPLATES = Environment(
    loader=PackageLoader("coenocount_training"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
TEMPLATES.filters["percent"] = lambda share, sign="": f"{share:{sign}.1%}"


@dataclass(frozen=True)
class Card:
    profile: str
    data: tuple[str, ...]  # a sentence for each source
    test: str  # what `scores` were measured on
    scores: Scores
    limits: tuple[str, ...]


def write_model(
    path: Path, classifier: Pipeline, finder_onnx: bytes, fitted_to: Examples, card: Card
) -> Model:
    """The ONNX file, checked against scikit-learn, and beside it the card as Markdown."""
    content = export_model(classifier, finder_onnx, fitted_to, asdict(card))
    model, sizes = Model.from_onnx(content, path.name), Counter(fitted_to.labels.tolist())
    page = TEMPLATES.get_template("card.md").render(
        card=card,
        version=model.version,
        descriptors=DESCRIPTOR_VERSION,
        megabytes=len(content) / 1e6,
        classes={name: sizes[name] for name in in_class_order(fitted_to.labels)},
    )
    write_whole(path, content)
    write_whole(path.with_suffix(".md"), page.encode())
    return model
