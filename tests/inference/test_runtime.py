import hashlib
import json

import numpy as np
import pytest

from catalog.settings.models import Models
from inference import adapters, runtime

TEXTS = [
    "Employees get ten days of leave.",
    "员工每年享有十天年假。",
    "Margaret Okafor approves long trips abroad. " * 90,
]


def test_the_exported_embedder_agrees_with_sentence_transformers():
    from safetensors.torch import load_file
    from sentence_transformers import SentenceTransformer

    from inference.embedder import Embedder

    name = Models().embedder
    card = json.loads((runtime.prepare(name, "embed") / runtime.CARD).read_text())
    assert "not_exported" not in card
    model = SentenceTransformer(card["source"], device="cpu", model_kwargs={"dtype": "float32"})
    plain, factors = model.encode(TEXTS), load_file(adapters.file(name))
    for layer, module in model.transformers_model.named_modules():
        if f"{layer}.up" in factors:
            module.weight.data += factors[f"{layer}.up"].float() @ factors[f"{layer}.down"].float()
    vectors = Embedder(name).passages(TEXTS)
    assert (vectors * model.encode(TEXTS)).sum(axis=1).min() > 0.98 > (vectors * plain).sum(axis=1).min()


@pytest.mark.parametrize(("number", "digest"), [(1, "75b08da7c7452b24"), (2, "73e785162e787906")])
def test_an_adapter_that_stored_vectors_depend_on_never_changes(number, digest):
    assert hashlib.sha256(adapters.file(f"workplace-embedder-{number}").read_bytes()).hexdigest().startswith(digest)


@pytest.mark.parametrize("task", ["embed", "rerank", "tag"])
def test_a_model_that_cannot_be_exported_runs_on_torch_with_the_same_results(task, tmp_path, monkeypatch):
    import transformers

    from inference.preparing import export

    words = ["[UNK]", "[CLS]", "[SEP]", "[MASK]", "ten", "days", "of", "leave", *map(str, range(2000)), "[PAD]"]
    config = transformers.BertConfig(
        vocab_size=len(words),
        pad_token_id=len(words) - 1,  # at the end, as in ModernBERT and Qwen
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        num_labels=1 if task == "rerank" else 3,
    )
    kind = {"embed": "BertModel", "rerank": "BertForSequenceClassification", "tag": "BertForTokenClassification"}[task]
    transformers.set_seed(0)
    getattr(transformers, kind)(config).save_pretrained(tmp_path / "model")
    transformers.BertTokenizer(vocab={word: at for at, word in enumerate(words)}).save_pretrained(tmp_path / "model")

    def outputs(folder):
        folder.mkdir()
        export.export(tmp_path / "model", task, folder)
        monkeypatch.setattr(runtime, "prepare", lambda name, task: folder)
        model = runtime.Model(str(tmp_path / "model"), task)
        texts = model.encode(["ten days of leave", "ten"], "leave" if task == "rerank" else None)
        return np.concatenate([each.ravel() for each in model.run(texts)])

    exported = outputs(tmp_path / "exported")
    monkeypatch.setattr("inference.network._LIKE_BERT", ())
    monkeypatch.setattr("torch.onnx.export", None)
    assert outputs(tmp_path / "plain") == pytest.approx(exported, abs=0.03)
    assert [(tmp_path / each / runtime.GRAPH).exists() for each in ("exported", "plain")] == [True, False]
