"""Running one of our torch modules on ONNX Runtime, which spares a CPU hundreds of small torch calls."""

import copy
import os
from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from fairseq_egd.nn.graphs import Example, Graphs, graph_of, schema

_TYPES = {torch.float32: np.float32, torch.int64: np.int64}


def with_layers(module: nn.Module, replace: Callable[[str, nn.Module], nn.Module | None]) -> nn.Module:
    """A copy that shares its weights, with each named layer as `replace` gives it."""
    shared = {id(weight): weight.detach() for weight in chain(module.parameters(), module.buffers())}
    copied = copy.deepcopy(module, shared)
    for name, layer in list(copied.named_modules()):
        if new := replace(name, layer):
            copied.set_submodule(name, new)
    return copied


class Runtime:
    """The module's `forward`, from tensors to a tuple of tensors, of any sizes. It starts no thread.

    The module changes its first `updated` inputs in place, and gives them as its first outputs.
    """

    def __init__(self, module: nn.Module, example: Example, graphs: Graphs, updated: int = 0) -> None:
        # Official builds report their use to Microsoft, unless they find this when they are first imported.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every size that it meets
        model, weights = graph_of(module, example, graphs), module.state_dict()
        names = _declare_weights(model.graph, weights)
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(weights[name].numpy()) for name in names]
        options.add_external_initializers(names, values)  # which the session copies
        self._session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"]
        )
        self._inputs = [(one.name, int(one.name.removeprefix("in"))) for one in self._session.get_inputs()]
        self._outputs, self._updated = [one.name for one in self._session.get_outputs()], updated

    def __call__(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        binding, held = self._session.io_binding(), [one.contiguous() for one in tensors]
        for name, at in self._inputs:
            binding.bind_input(name, *_place(held[at]))
        for at, name in enumerate(self._outputs):
            binding.bind_output(name, *(_place(held[at]) if at < self._updated else ()))
        self._session.run_with_iobinding(binding)
        made = binding.get_outputs()[self._updated :]
        return *held[: self._updated], *(torch.from_numpy(one.numpy()) for one in made)


def _place(tensor: Tensor) -> tuple[Any, ...]:
    return "cpu", 0, _TYPES[tensor.dtype], tensor.shape, tensor.data_ptr()


def _declare_weights(graph: Any, weights: dict[str, Tensor]) -> list[str]:
    """Turn those of its inputs into constants whose values will be given apart, and name them."""
    found = [one for one in graph.input if one.name in weights]
    for one in found:
        graph.initializer.add(
            name=one.name,
            dims=weights[one.name].shape,
            data_type=one.type.tensor_type.elem_type,
            data_location=schema().TensorProto.EXTERNAL,
        ).external_data.add(key="location", value="none")
    names = [one.name for one in found]
    for one in found:
        graph.input.remove(one)
    return names
