"""Writes an ONNX token classifier one operator at a time, with no need for torch."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

PAGE = 1 << 14  # ONNX Runtime maps weights that start on a page, instead of copying them


class Graph:
    """Large weights go straight to model.onnx_data, so they are never all in memory."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.data = (folder / "model.onnx_data").open("wb")
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []

    def constant(self, value: Any) -> str:
        array = np.asarray(value, order="C")
        if array.dtype == np.float64:
            array = array.astype(np.float32)
        name = f"w{len(self.weights)}"
        if array.nbytes < PAGE:
            self.weights.append(numpy_helper.from_array(array, name))
            return name
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, data_type=kind, dims=array.shape, data_location=TensorProto.EXTERNAL)
        self.data.write(bytes(-self.data.tell() % PAGE))
        for key, text in (("location", "model.onnx_data"), ("offset", self.data.tell()), ("length", array.nbytes)):
            tensor.external_data.add(key=key, value=str(text))
        self.data.write(array.data)
        self.weights.append(tensor)
        return name

    def ops(self, count: int, kind: str, *inputs: Any, **attributes: Any) -> list[str]:
        """Adds an operator and returns its outputs. An input is another's output, or else a constant."""
        names = [x if isinstance(x, str) else self.constant(x) for x in inputs]
        outputs = [f"n{len(self.nodes)}.{i}" for i in range(count)]
        self.nodes.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        return self.ops(1, kind, *inputs, **attributes)[0]

    def linear(self, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
        return self.op("Add", self.op("MatMul", x, weight.T), bias)

    def positions(self) -> str:
        return self.op("Range", 0, self.op("Gather", self.op("Shape", "input_ids"), 1), 1)

    def padding(self) -> str:
        """Returns what attention adds to its scores for attention_mask."""
        hidden = self.op("Sub", 1.0, self.op("Cast", "attention_mask", to=TensorProto.FLOAT))
        return self.op("Unsqueeze", self.op("Mul", hidden, -1e9), [1, 2])

    def save(self, inputs: list[str], logits: str, labels: int) -> None:
        self.data.close()
        self.nodes.append(helper.make_node("Identity", [logits], ["logits"]))
        graph = helper.make_graph(
            self.nodes,
            "classifier",
            [helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"]) for name in inputs],
            [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["batch", "tokens", labels])],
            self.weights,
        )
        operators = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=operators, ir_version=10), self.folder / "model.onnx")
