import os
import subprocess
import sys

import pytest
import torch

from fairseq_egd import EGD
from fairseq_egd.nn import graphs
from fairseq_egd.nn.encoder import Encoder, EncoderShape
from fairseq_egd.nn.engines import encoder_on_runtime
from fairseq_egd.nn.search import Search
from fairseq_egd.nn.subwords import EOS
from fairseq_egd.nn.transformer import Shape, Transformer
from fairseq_egd.nn.translator import Translator

SOURCES = [[*range(5, 5 + length), EOS] for length in (0, 4, 9)]
TINY = Shape(20, 32, 1, 2, copy_head=True)


@pytest.mark.parametrize(
    ("shape", "tolerance"),
    [
        (Shape(20, 32, 2, 2, True, head_width=8, hidden=48, t5=True, gated=True, tied=False), 1e-3),
        (Shape(20, 256, 1, 4, True), 0.1),
    ],
    ids=["Flan-T5's form", "int8"],
)
def test_the_runtime_scores_what_it_writes_as_torch_does(shape, tolerance):
    torch.manual_seed(0)
    transformer, stored = Transformer(shape), {}
    for name, bias in transformer.named_buffers():
        if name.endswith("_bias"):
            bias.normal_()
    Translator(transformer, graphs=stored)  # a graph must serve for other weights than it was traced with
    for weight in transformer.parameters():
        weight.data += 0.02 * torch.randn_like(weight) * (weight.dim() == 1)
    translator = Translator(transformer, graphs=stored)
    best = [found[0] for found in translator.search(SOURCES, Search(3, length_extra=8))]
    for one, scores in zip(best, translator.score(SOURCES, [one.tokens for one in best]), strict=True):
        assert one.token_scores == pytest.approx(scores, abs=tolerance)
    assert len(stored) == 2 and all(map(graphs._if_harmless, stored.values()))


@pytest.mark.parametrize(
    ("shape", "tolerance"),
    [
        (EncoderShape(20, 32, 2, 2, 64, pretrained=False), 1e-4),
        (EncoderShape(20, 32, 2, 2, 64, frozen=1, rank=4), 1e-4),
        (EncoderShape(20, 256, 2, 4, 256, frozen=1, rank=4), 0.1),
    ],
    ids=["from scratch", "adapted", "int8"],
)
def test_the_encoder_gives_the_same_states_on_the_runtime(shape, tolerance):
    torch.manual_seed(0)
    encoder, stored = Encoder(shape).requires_grad_(False), {}
    for name, weight in encoder.state_dict().items():
        if name in ("words", "places", "shapes") or ".up." in name:
            weight.normal_(std=0.02)
    tokens = torch.randint(10, (3, 7))
    embedded = encoder.embed(tokens, tokens, torch.arange(7) < torch.tensor([[7], [3], [5]]))
    found = encoder_on_runtime(encoder, stored)(*embedded)
    torch.testing.assert_close(found[0], encoder(*embedded)[0], atol=tolerance, rtol=0)
    torch.testing.assert_close(found[1, :3], encoder(*embedded)[1, :3], atol=tolerance, rtol=0)
    assert all(map(graphs._if_harmless, stored.values()))


def loop(model):
    model.graph.node[-1].op_type = "Loop"


def read_a_file(model):
    tensor = next(one.t for node in model.graph.node for one in node.attribute if one.HasField("t"))
    tensor.data_location = tensor.EXTERNAL
    tensor.external_data.add(key="location", value="secret.txt")


@pytest.mark.parametrize("tamper", [loop, read_a_file, None])
def test_a_stored_graph_that_is_not_plain_arithmetic_is_traced_anew(tamper):
    transformer, stored = Transformer(TINY), {}
    expected, honest = Translator(transformer, graphs=stored).search(SOURCES, Search()), dict(stored)
    for key, graph in stored.items():
        (tamper or str)(model := graphs.schema().ModelProto.FromString(graph))
        stored[key] = model.SerializeToString() if tamper else b"\xff damaged"
    assert Translator(transformer, graphs=stored).search(SOURCES, Search()) == expected
    assert stored == honest


def test_a_trained_model_opens_without_tracing(sample_model, monkeypatch):
    monkeypatch.setattr(graphs, "_traced", {})
    monkeypatch.setattr(graphs, "_trace", None)
    model = EGD.load(sample_model, device="cpu")
    assert model.describe([("Mira Halvorn", "birthPlace", "Kelby")]).statuses == ("verified",)


def test_the_runtime_reports_to_nobody(tmp_path):
    """With its telemetry on, it leaves an id in the home folder."""
    program = "from fairseq_egd.nn import translator; from fairseq_egd.nn.transformer import *;"
    program += f"translator.Translator(Transformer({TINY}))"
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    subprocess.run([sys.executable, "-c", program], env=kept | {"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.rglob("*onnxruntime*"))
