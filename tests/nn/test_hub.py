import pytest

from fairseq_egd.nn.bert import default_encoder
from fairseq_egd.nn.hub import T5_SMALL, model_files


@pytest.mark.parametrize(
    "name", [T5_SMALL, default_encoder("en"), default_encoder("en", True), default_encoder("ja")]
)
def test_each_default_download_asks_for_one_commit(name, monkeypatch):
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda model, file, revision: revision)
    assert len(str(model_files(name, ["config.json"], "a model")["config.json"])) == 40
