"""ONNX graphs of our torch modules: tracing one, and opening one that came in a model file.

A graph holds no weights, and is named by a digest of the module and of this package's source.
"""

import functools
import hashlib
import importlib.machinery
import importlib.util
import io
import threading
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from google.protobuf.message import DecodeError
from torch import Tensor, nn

Graphs = dict[str, bytes]
Example = Callable[[], Sequence[Tensor]]

OPSET = 18
# All that a stored graph may do: no loop, no call, and no operator that reaches outside its tensors.
ARITHMETIC = frozenset(
    [
        "Abs",
        "Add",
        "Cast",
        "Concat",
        "Constant",
        "Div",
        "Erf",
        "Flatten",
        "Gather",
        "Gemm",
        "LayerNormalization",
        "MatMul",
        "MatMulIntegerToFloat",
        "Mul",
        "Neg",
        "Pow",
        "QuantizeLinear",
        "ReduceMax",
        "ReduceMean",
        "Relu",
        "Reshape",
        "ScatterElements",
        "ScatterND",
        "Shape",
        "Sigmoid",
        "Slice",
        "Softmax",
        "Split",
        "Sqrt",
        "Squeeze",
        "Tanh",
        "Transpose",
        "Unsqueeze",
    ]
)
_traced: Graphs = {}  # so that all snapshots of a network in training share one
_tracing = threading.Lock()  # torch's exporter keeps global state


def graph_of(module: nn.Module, example: Example, graphs: Graphs) -> Any:
    """A ModelProto, from `graphs` if they have a harmless one. Otherwise it is traced, and added to them."""
    sizes = [weight.shape for weight in module.state_dict().values()]
    key = hashlib.sha256(_source() + repr((module, sizes)).encode()).hexdigest()
    if key in graphs and (model := _if_harmless(graphs[key])):
        return model
    with _tracing:
        if key not in _traced:
            _traced[key] = _trace(module, example)
    graphs[key] = _traced[key]
    return schema().ModelProto.FromString(graphs[key])


@functools.cache
def schema() -> Any:
    """ONNX's protobuf classes by themselves, as importing the whole package takes a second."""
    package: Any = importlib.util.find_spec("onnx")
    spec: Any = importlib.machinery.PathFinder.find_spec("onnx_ml_pb2", package.submodule_search_locations)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@functools.cache
def _source() -> bytes:
    return b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))


def _if_harmless(stored: bytes) -> Any:
    try:
        model = schema().ModelProto.FromString(stored)
    except DecodeError:
        return None
    graph, kind = model.graph, schema().AttributeProto
    plain = {kind.INT, kind.INTS, kind.FLOAT, kind.STRING, kind.TENSOR}
    attributes = [attribute for node in graph.node for attribute in node.attribute]
    harmless = (
        not (model.functions or graph.initializer or graph.sparse_initializer)
        and all(node.op_type in ARITHMETIC for node in graph.node)
        and all(one.type in plain and not (one.t.external_data or one.t.data_location) for one in attributes)
    )
    return model if harmless else None


def _trace(module: nn.Module, example: Example) -> bytes:
    with warnings.catch_warnings(action="ignore"), torch.inference_mode(False), torch.no_grad():
        inputs, file = {f"in{at}": one.clone() for at, one in enumerate(example())}, io.BytesIO()
        torch.onnx.export(
            module,
            tuple(inputs.values()),
            file,  # type: ignore[arg-type]
            dynamo=False,  # tracing takes a fraction of a second, where torch.export takes many
            opset_version=OPSET,
            export_params=False,
            do_constant_folding=False,
            keep_initializers_as_inputs=True,  # or weights that happen to be equal now would become one
            input_names=list(inputs),
            dynamic_axes={
                name: {at: f"{name}_{at}" for at in range(one.dim())} for name, one in inputs.items()
            },
        )
    model = schema().ModelProto.FromString(file.getvalue())
    constants = (one.t for node in model.graph.node for one in node.attribute)
    assert not any(one.dims and one.data_type == one.FLOAT for one in constants), "a weight is not registered"
    for output in model.graph.output:  # which has the example's sizes
        output.type.tensor_type.ClearField("shape")
    return model.SerializeToString()
