"""A model as PyTorch runs it: the source of an export, and the way to a GPU."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import torch
import transformers
from safetensors.torch import load_file
from sentence_transformers import CrossEncoder, SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling
from tokenizers import Encoding

_BATCH_TOKENS = (2048, 32768)  # on a CPU, on a GPU
_LIKE_BERT = ("bert", "roberta", "xlm-roberta")


class Network(torch.nn.Module):  # type: ignore[misc]
    """Token ids in; a sentence vector, a pair's logits or each token's logits out."""

    def __init__(self, folder: Path, task: str, device: str = "cpu", adapter: Path | None = None) -> None:
        super().__init__()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.task, self.device = task, device
        self.prompts: dict[str, str] = {}
        # CPUs emulate half-size numbers slowly, and DeBERTa's activations overflow them.
        options = {"dtype": torch.float32 if device == "cpu" or task == "entail" else torch.float16}
        if device == "cpu":
            options["attn_implementation"] = "eager"
        if task == "tag":
            self.model = transformers.AutoModelForTokenClassification.from_pretrained(folder, **options).to(device)
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
            self.config = self.model.config
        elif task in ("rerank", "entail"):
            encoder = CrossEncoder(str(folder), device=device, model_kwargs=options)
            self.model, self.tokenizer, self.config = encoder.model, encoder.tokenizer, encoder.model.config
        else:
            self.model = SentenceTransformer(str(folder), device=device, model_kwargs=options)
            self.tokenizer, self.config = self.model.tokenizer, self.model.transformers_model.config
            self.prompts = self.model.prompts
        self.max_tokens: int = min(self.tokenizer.model_max_length, 512)
        self._takes_types = getattr(self.config, "type_vocab_size", 0) > 1
        if adapter:
            self._adapt(load_file(adapter))
        self._skip_unread_tokens()
        self.eval()

    @property
    def transformer(self) -> transformers.PreTrainedModel:
        return self.model.transformers_model if self.task == "embed" else self.model

    @property
    def bert_layers(self) -> list[torch.nn.Module]:
        """Empty for a model of another family."""
        is_like_bert = self.config.model_type in _LIKE_BERT and not self.config.is_decoder
        return list(self.transformer.base_model.encoder.layer) if is_like_bert else []

    @property
    def reads_first_token_only(self) -> bool:
        pooling = [each.pooling_mode for each in self.model.children() if isinstance(each, Pooling)]
        return self.task == "rerank" or pooling == ["cls"]

    def _skip_unread_tokens(self) -> None:
        """Where only the first token's output is read, most of the last layer need not be computed for the others."""
        if self.bert_layers and self.reads_first_token_only:
            after_attention = self.bert_layers[-1].attention.output
            after_attention.register_forward_pre_hook(lambda _, inputs: tuple(each[:, :1] for each in inputs))

    def _adapt(self, factors: dict[str, torch.Tensor]) -> None:
        for layer in {name.rpartition(".")[0] for name in factors}:
            weight = self.transformer.get_submodule(layer).weight.data
            weight += (factors[f"{layer}.up"].float() @ factors[f"{layer}.down"].float()).to(weight.device)

    def forward(self, ids: torch.Tensor, types: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        inputs = {"input_ids": ids, "attention_mask": mask}
        if self._takes_types:
            inputs["token_type_ids"] = types
        if self.task != "embed":
            return self.model(**inputs).logits
        if mask is None:
            inputs["attention_mask"] = torch.ones_like(ids)
        return self.model(inputs)["sentence_embedding"]

    def run(self, encodings: Sequence[Encoding]) -> list[np.ndarray]:
        """Every batch is started before any result is read, so a GPU works while the next one is padded."""
        with torch.inference_mode():
            batches = list(_batches([len(each) for each in encodings], _BATCH_TOKENS[self.device != "cpu"]))
            started = [self(*self._padded([encodings[index] for index in batch])) for batch in batches]
            rows = chain.from_iterable(each.float().cpu().numpy() for each in started)
            outputs = dict(zip(chain.from_iterable(batches), rows, strict=True))
        return [outputs[at][: len(each)] if self.task == "tag" else outputs[at] for at, each in enumerate(encodings)]

    def _padded(self, batch: Sequence[Encoding]) -> torch.Tensor:
        """The ids, types and masks, sent in one piece. The first text is the longest."""
        fields = np.zeros((3, len(batch), len(batch[0])), np.int64)
        fields[0] = self.tokenizer.pad_token_id or 0
        for row, each in enumerate(batch):
            fields[0, row, : len(each)], fields[2, row, : len(each)] = each.ids, 1
            if self._takes_types:
                fields[1, row, : len(each)] = each.type_ids
        return torch.from_numpy(fields).to(self.device, non_blocking=True)


def _batches(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Positions of texts of like length, so that little of a batch is padding."""
    order, start = sorted(range(len(lengths)), key=lambda index: -lengths[index]), 0
    while start < len(order):
        yield (batch := order[start : start + max(tokens // lengths[order[start]], 1)])
        start += len(batch)


def best_device() -> str:
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    return str(accelerator.type) if accelerator else "cpu"
