import pytest
from huggingface_hub import constants

from greenroom.models.embeddings import MODEL, folder_of
from greenroom.models.sentence_bert import ONNX_FILES, OnnxBert

pytest.importorskip("onnxruntime")


def test_a_copy_that_is_damaged_or_cannot_be_kept_changes_no_vector(tmp_path, monkeypatch):
    def vector(assets):
        monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(assets))
        return OnnxBert(folder_of(MODEL, ONNX_FILES)).embed("Ada keeps bees on her roof.").tolist()

    first = vector(tmp_path)
    (graph,) = tmp_path.rglob("graph.onnx")
    whole = graph.read_bytes()
    graph.write_bytes(whole[:100])

    assert vector(tmp_path) == pytest.approx(first, abs=1e-5)
    assert vector(tmp_path) == pytest.approx(first, abs=1e-5) and graph.read_bytes() != whole[:100]
    assert vector(graph / "below a file") == pytest.approx(first, abs=1e-5)
