"""Any fitted recipe as an ONNX graph, checked against scikit-learn."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto
from skl2onnx import update_registered_converter
from skl2onnx.algebra import onnx_ops
from skl2onnx.algebra.onnx_operator import OnnxSubEstimator
from skl2onnx.common.data_types import FloatTensorType, Int64TensorType
from sklearn.pipeline import Pipeline

from coenocount.arrays import Floats
from coenocount_training.export import OPSETS, add_novelty, check_parity, graph_of, sealed
from coenocount_training.stages.entropy import Discretiser
from coenocount_training.stages.kernel import Svm, rivals
from coenocount_training.stages.scaling import Scaling
from coenocount_training.stages.selection import Selection

_PARITY = 5e-3  # probabilities are shown in whole percent; the usual gap is 1e-4


def export_recipe(
    fitted: Pipeline, familiar: Floats, card_key: str, card: Mapping[str, Any]
) -> bytes:
    """A graph from `features` to `probabilities` and `novelty`, with the card in its metadata."""
    graph = graph_of(fitted, familiar.shape[1])
    _add_scaled_novelty(graph, fitted[0].transform(familiar))
    content = sealed(graph, {card_key: json.dumps({**card, "classes": fitted.classes_.tolist()})})
    check_parity(fitted, content, familiar, _PARITY)
    return content


def _add_scaled_novelty(model: ModelProto, scaled: Floats) -> None:
    """Measured after the scaling: among raw descriptors, long tails make any row look familiar."""
    nodes, known = model.graph.node, len(model.graph.node)
    scaling_output = next(node.output[0] for node in nodes if node.op_type == "Mul")
    add_novelty(model, scaled.astype(float))
    for node in nodes[known:]:
        node.input[:] = [scaling_output if name == "features" else name for name in node.input]


def _node(name: str, *inputs: Any, **attributes: Any) -> Any:
    single = (
        value.astype(np.float32) if getattr(value, "dtype", None) == np.float64 else value
        for value in inputs
    )
    return getattr(onnx_ops, f"Onnx{name}")(*single, op_version=OPSETS[""], **attributes)


def _scaling(stage: Scaling, values: Any) -> Any:
    if stage.weighted:
        values = _node("Asinh", _node("Div", values, stage.knees_))
    return _node("Mul", _node("Sub", values, stage.offsets_), stage.factors_)


def _selection(stage: Selection | Discretiser, values: Any) -> Any:
    return _node("Gather", values, stage.columns_.astype(np.int64), axis=1)


def _discretisation(stage: Discretiser, values: Any) -> Any:
    above = _node("Greater", _selection(stage, values), stage.floors_)
    return _node("MatMul", _node("Cast", above, to=TensorProto.FLOAT), stage.matrix_)


def _svm_nodes(scope: Any, operator: Any, container: Any) -> None:
    stage = operator.raw_operator
    margins = OnnxSubEstimator(stage.pairs_, operator.inputs[0], op_version=OPSETS[""])
    both_ways = _node("Concat", margins, _node("Neg", margins), axis=1)
    by_class = _node("Gather", both_ways, rivals(len(stage.classes_)).astype(np.int64), axis=1)
    scores = _node("ReduceMin", by_class, axes=[2], keepdims=0)
    sharpened = _node("Mul", scores, np.array([stage.sharpness]))
    label, probabilities = operator.outputs
    _node("Softmax", sharpened, axis=1, output_names=[probabilities]).add_to(scope, container)
    _node("ArgMax", sharpened, axis=1, keepdims=0, output_names=[label]).add_to(scope, container)


def _svm_shapes(operator: Any) -> None:
    operator.outputs[0].type = Int64TensorType([None])
    operator.outputs[1].type = FloatTensorType([None, len(operator.raw_operator.classes_)])


def _register(kind: type, nodes: Callable[[Any, Any], Any], width: Callable[[Any], int]) -> None:
    def shapes(operator: Any) -> None:
        operator.outputs[0].type = FloatTensorType([None, width(operator.raw_operator)])

    def convert(scope: Any, operator: Any, container: Any) -> None:
        last = nodes(operator.raw_operator, operator.inputs[0])
        _node("Identity", last, output_names=operator.outputs[:1]).add_to(scope, container)

    update_registered_converter(kind, f"Coenocount{kind.__name__}", shapes, convert)


_register(Scaling, _scaling, lambda stage: len(stage.factors_))
_register(Selection, _selection, lambda stage: len(stage.columns_))
_register(Discretiser, _discretisation, lambda stage: stage.matrix_.shape[1])
update_registered_converter(
    Svm, "CoenocountSvm", _svm_shapes, _svm_nodes, options={"zipmap": [False]}
)
