"""A fitted classifier to one ONNX model file, checked against scikit-learn."""

import base64
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from skl2onnx import to_onnx, update_registered_converter
from skl2onnx.algebra.onnx_ops import (
    OnnxAdd,
    OnnxExp,
    OnnxGemm,
    OnnxMatMul,
    OnnxMul,
    OnnxReduceSumSquare,
)
from skl2onnx.common.data_types import FloatTensorType
from sklearn.covariance import LedoitWolf
from sklearn.pipeline import Pipeline

from coenocount.arrays import Floats
from coenocount.errors import UsageError
from coenocount.vision.model_file import DIGEST_CHARACTERS, digest_of, open_session
from coenocount.vision.objects.features import DESCRIPTOR_VERSION
from coenocount.vision.objects.model import CARD_KEY, FINDER_KEY
from coenocount_training.examples import Examples
from coenocount_training.svm import PairScores, Projection

OPSETS = {"": 17, "ai.onnx.ml": 3}  # the oldest onnxruntime that the device allows reads these
_PARITY = 1e-3
_MOST_CHECKED_ROWS = 2000
_FAMILIAR_QUANTILE = 0.999


class ParityError(UsageError):
    """The exported model does not answer as the fitted one does."""


def export_model(
    classifier: Pipeline, finder_onnx: bytes, fitted_to: Examples, card: Mapping[str, Any]
) -> bytes:
    """`card` holds at least the profile."""
    graph = graph_of(classifier, fitted_to.features.shape[1])
    add_novelty(graph, fitted_to.organisms.features)
    card = {**card, "classes": classifier.classes_.tolist(), "descriptors": DESCRIPTOR_VERSION}
    finder = base64.b64encode(finder_onnx).decode()
    content = sealed(graph, {CARD_KEY: json.dumps(card), FINDER_KEY: finder})
    check_parity(classifier, content, fitted_to.features)
    return content


def graph_of(classifier: Pipeline, columns: int) -> onnx.ModelProto:
    """From `features` to `probabilities`."""
    graph: onnx.ModelProto = to_onnx(
        classifier,
        initial_types=[("features", FloatTensorType([None, columns]))],
        options={id(classifier[-1]): {"zipmap": False}},
        target_opset=OPSETS,
        name="coenocount",
    )
    return graph


def sealed(graph: onnx.ModelProto, metadata: dict[str, str]) -> bytes:
    """With its digest as a last entry of the metadata: protocol buffers merge when joined."""
    helper.set_model_props(graph, metadata)
    entry = onnx.StringStringEntryProto(key="coenocount.sha256", value="0" * DIGEST_CHARACTERS)
    digest_part = onnx.ModelProto(metadata_props=[entry])
    content: bytes = graph.SerializeToString() + digest_part.SerializeToString()
    return content[:-DIGEST_CHARACTERS] + digest_of(content).encode()


def check_parity(
    classifier: Pipeline, content: bytes, features: Floats, tolerance: float = _PARITY
) -> None:
    rows = features[:: len(features) // _MOST_CHECKED_ROWS + 1].astype(np.float32)
    exported = open_session(content).run(["probabilities"], {"features": rows})[0]
    if not (gap := np.abs(exported - classifier.predict_proba(rows)).max()) < tolerance:
        raise ParityError(
            f"In single precision this model's probabilities differ from scikit-learn's by up to "
            f"{gap:.3g}, so it was not written. Look for wild values, or choose another recipe."
        )


def add_novelty(model: onnx.ModelProto, familiar: Floats) -> None:
    """Squared Mahalanobis distance, scaled so that all but a few familiar objects lie below 1."""
    # Rows look nearer to a cloud that was fitted to them, so the limit is set by other rows.
    fitted, others = np.array_split(np.random.default_rng(0).permutation(familiar), 2)
    mean, whitening = _whitening(fitted)
    limit = np.quantile(np.linalg.norm((others - mean) @ whitening, axis=1), _FAMILIAR_QUANTILE)
    mean, whitening = _whitening(familiar)
    whitening /= limit
    model.graph.initializer.extend(
        numpy_helper.from_array(values.astype(np.float32), name)
        for name, values in (("familiar_mean", mean), ("whitening", whitening))
    )
    model.graph.node.extend(
        [
            helper.make_node("Sub", ["features", "familiar_mean"], ["departure"]),
            helper.make_node("MatMul", ["departure", "whitening"], ["whitened"]),
            helper.make_node("ReduceSumSquare", ["whitened"], ["novelty"], axes=[1]),
        ]
    )
    output = helper.make_tensor_value_info("novelty", TensorProto.FLOAT, [None, 1])
    model.graph.output.append(output)


def _whitening(rows: Floats) -> tuple[Floats, Floats]:
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + 1e-3
    precision = LedoitWolf().fit((rows - mean) / spread).precision_
    return mean, np.linalg.cholesky(precision) / spread[:, None]


def _projection_shape(operator: Any) -> None:
    operator.outputs[0].type = FloatTensorType([None, operator.raw_operator.matrix_.shape[1]])


def _projection_nodes(scope: Any, operator: Any, container: Any) -> None:
    OnnxMatMul(
        operator.inputs[0],
        operator.raw_operator.matrix_,
        op_version=container.target_opset,
        output_names=operator.outputs[:1],
    ).add_to(scope, container)


def _pair_shape(operator: Any) -> None:
    operator.outputs[0].type = FloatTensorType([None, operator.raw_operator.weights_.shape[1]])


def _pair_nodes(scope: Any, operator: Any, container: Any) -> None:
    """As matrix products, which onnxruntime runs many times faster than its SVM operator."""
    fitted, rows, opset = operator.raw_operator, operator.inputs[0], container.target_opset
    vectors, gamma = fitted.svm_.support_vectors_.astype(np.float32), np.float32(fitted.gamma)
    lengths = OnnxReduceSumSquare(rows, axes=[1], op_version=opset)
    exponents = OnnxAdd(
        OnnxGemm(rows, 2 * gamma * vectors.T, -gamma * (vectors**2).sum(axis=1), op_version=opset),
        OnnxMul(lengths, np.array([-gamma]), op_version=opset),
        op_version=opset,
    )
    OnnxGemm(
        OnnxExp(exponents, op_version=opset),
        fitted.weights_,
        fitted.svm_.intercept_.astype(np.float32),
        op_version=opset,
        output_names=operator.outputs[:1],
    ).add_to(scope, container)


update_registered_converter(PairScores, "PairScores", _pair_shape, _pair_nodes)
update_registered_converter(Projection, "Projection", _projection_shape, _projection_nodes)
