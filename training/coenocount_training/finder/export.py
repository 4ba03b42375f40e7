"""The finder as an ONNX graph in 8-bit arithmetic, which runs about three times as fast."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import torch
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static
from onnxruntime.quantization.shape_inference import quant_pre_process

from coenocount.arrays import Floats
from coenocount.vision.objects.finder import EVEN_ODDS, LOG_ODDS_STEP
from coenocount_training.finder.network import Network


class _Samples(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, inputs: Iterable[Floats]) -> None:
        self._feeds = ({"sheet": planes[None]} for planes in inputs)

    def get_next(self) -> dict[str, Floats] | None:
        return next(self._feeds, None)


def export_finder(network: Network, inputs: list[Floats]) -> bytes:
    """`inputs` show the range of values that each layer must hold."""
    sizes = {2: "height", 3: "width"}
    answer = {"scale": np.array(LOG_ODDS_STEP, "f"), "zero_point": np.array(EVEN_ODDS, "B")}
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, "finder.onnx")
        torch.onnx.export(
            network.eval(),
            (torch.from_numpy(inputs[0][None]),),
            path,
            input_names=["sheet"],
            output_names=["maps"],
            dynamic_axes={"sheet": sizes, "maps": sizes},
            opset_version=17,
            dynamo=False,
        )
        quant_pre_process(path, path, skip_optimization=True, skip_symbolic_shape=True)
        quantize_static(
            path,
            path,
            _Samples(inputs),
            per_channel=True,
            reduce_range=True,  # or the sums overflow on an x86 processor without VNNI
            activation_type=QuantType.QUInt8,
            extra_options={"TensorQuantOverrides": {"maps": [answer]}},
        )
        model = onnx.load(path)
    # The last node only turns the bytes back into floats.
    (last,) = (node for node in model.graph.node if "maps" in node.output)
    model.graph.node.remove(last)
    model.graph.output[0].name = last.input[0]
    model.graph.output[0].type.tensor_type.elem_type = onnx.TensorProto.UINT8
    return bytes(model.SerializeToString())
