"""A frozen model whose linear layers each learn the product of two thin matrices (LoRA)."""

from itertools import islice

import numpy as np
import torch
import transformers
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
IS_HALVED = DEVICE == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16", False)  # other CPUs emulate it slowly
NUMBERS = torch.bfloat16 if IS_HALVED else torch.float32
LONGEST, TOKENS_AT_ONCE = 320, 24_000 if DEVICE == "cuda" else 1200
torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each shape


class Change(torch.nn.Module):
    def __init__(self, layer, rank):
        super().__init__()
        rows, columns = layer.weight.shape
        self.layer = layer.to(NUMBERS)
        self.down = torch.nn.Parameter(torch.randn(min(rank, rows), columns, device=DEVICE) / columns**0.5)
        self.up = torch.nn.Parameter(torch.zeros(rows, min(rank, rows), device=DEVICE))

    def forward(self, inputs):
        inputs = inputs.to(NUMBERS)
        return self.layer(inputs) + inputs @ self.down.T @ self.up.T


class Model:
    """An embedder, whose vector is that of the first token, or a reranker."""

    def __init__(self, folder, task, rank=0):
        kind = transformers.AutoModel if task == "embed" else transformers.AutoModelForSequenceClassification
        attention = "sdpa" if DEVICE == "cuda" else "eager"
        self.task = task
        self.network = kind.from_pretrained(folder, dtype=torch.float32, attn_implementation=attention).to(DEVICE)
        self.network.requires_grad_(False)
        self.tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
        self.tokenizer.enable_truncation(LONGEST)
        self.tokenizer.no_padding()
        self.changes = {}
        for name, layer in list(self.network.named_modules()):
            if rank and isinstance(layer, torch.nn.Linear) and "pooler" not in name:
                self.changes[name] = Change(layer, rank)
                self.network.set_submodule(name, self.changes[name])

    def __call__(self, texts):
        """Texts of like length run together, so that little is padding."""
        ids = [each.ids for each in self.tokenizer.encode_batch_fast(texts)]
        order = np.argsort([len(each) for each in ids])
        turns = np.cumsum([len(ids[at]) for at in order]) // TOKENS_AT_ONCE
        parts = np.split(order, np.flatnonzero(np.diff(turns)) + 1)
        return torch.cat([self._run([ids[at] for at in part]) for part in parts])[np.argsort(order)]

    def _run(self, rows):
        padding = self.network.config.pad_token_id
        ids = np.full((len(rows), -(-len(rows[-1]) // 8) * 8), padding)
        for at, row in enumerate(rows):
            ids[at, : len(row)] = row
        ids = torch.from_numpy(ids).to(DEVICE)
        with torch.autocast(DEVICE, torch.bfloat16, enabled=IS_HALVED):
            output = self.network(input_ids=ids, attention_mask=ids != padding)
        if self.task == "embed":
            return torch.nn.functional.normalize(output.last_hidden_state[:, 0].float())
        return output.logits[:, 0].float()

    def freeze(self, count):
        self.network.base_model.encoder.layer[:count].requires_grad_(False)

    def learn(self, losses, steps, rate):
        """One step for each loss, at a rate that rises for a tenth of the steps and then falls to zero."""
        weights = [weight for each in self.changes.values() for weight in (each.down, each.up)]
        optimiser = torch.optim.AdamW(weights, rate, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / 0.1, (steps - step) / 0.9) / steps
        )
        for step, loss in enumerate(islice(losses, steps)):
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights, 1)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            if step % 20 == 0:
                print(f"Step {step} of {steps}: loss {loss.item():.2f}", flush=True)

    def load(self, path):
        for name, factor in load_file(path).items():
            self.network.get_parameter(name).data.copy_(factor)

    def save(self, path, share):
        factors = {f"{name}.down": each.down for name, each in self.changes.items()}
        factors |= {f"{name}.up": each.up * share for name, each in self.changes.items()}
        save_file({name: each.detach().half().cpu() for name, each in factors.items()}, path)
