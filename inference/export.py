"""The one-time export of a model to ONNX: `python -m inference.export MODEL_FOLDER TASK OUTPUT_FOLDER [ADAPTER]`.

It runs in a process of its own, so that PyTorch's import time and memory stay out of the caller.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from tokenizers import Encoding

from inference.network import Network
from inference.runtime import CARD, GRAPH, TOKENIZER, Session

_PROBES = [
    ("How long is parental leave?", "Maria Lopez wrote that parents get sixteen weeks of paid leave, in one block."),
    ("年假有几天？", "员工每年享有十天年假。"),
]
_LEAST_LIKENESS = 0.95


def export(source: Path, task: str, output: Path, adapter: Path | None = None) -> None:
    network = Network(source, task, adapter=adapter)
    tokenizer = network.tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.save(str(output / TOKENIZER), pretty=False)
    probes = [
        tokenizer.encode(*pair) if task in ("rerank", "entail") else tokenizer.encode(pair[1]) for pair in _PROBES
    ]
    expected = network.run(probes)
    card = {"config": network.config.to_dict(), "max_tokens": network.max_tokens, "prompts": network.prompts}
    card["source"] = str(source.resolve())
    try:
        _write_graph(network, probes[0], output / GRAPH)
        _compare(expected, Session(output / GRAPH).run(probes))
    except Exception as error:  # whatever the reason, PyTorch can still run the model
        card["not_exported"] = f"{type(error).__name__}: {error}"[:500]
        for file in output.glob(f"{GRAPH}*"):
            file.unlink()
    (output / CARD).write_text(json.dumps(card, default=str), encoding="utf-8")


def _write_graph(network: Network, example: Encoding, graph: Path) -> None:
    with tempfile.TemporaryDirectory(dir=graph.parent) as scratch:
        plain = f"{scratch}/plain.onnx"
        torch.onnx.export(
            network,
            (torch.tensor([example.ids]), torch.tensor([example.type_ids])),
            plain,
            input_names=["ids", "types"],
            dynamic_axes={"ids": {1: "tokens"}, "types": {1: "tokens"}},
            opset_version=17,
            dynamo=False,
        )
        if network.task == "entail":
            # DeBERTa's activations have outliers: in int8, the default model changed half of its verdicts.
            onnx.save(onnx.load(plain), graph, save_as_external_data=True, location=f"{GRAPH}.data")
        else:
            _quantise(plain, graph)
    Path(f"{graph}.data").chmod(graph.stat().st_mode)


def _quantise(plain: str, graph: Path) -> None:
    # The word table stays float32 in a file of its own: it is mapped, so only the rows in use take memory.
    quantize_dynamic(
        plain,
        graph,
        op_types_to_quantize=["MatMul"],
        weight_type=QuantType.QInt8,
        per_channel=True,
        reduce_range=True,
        use_external_data_format=True,
    )


def _compare(expected: list[np.ndarray], actual: list[np.ndarray]) -> None:
    left, right = (np.concatenate([output.ravel() for output in outputs]) for outputs in (expected, actual))
    likeness = left @ right / (np.linalg.norm(left) * np.linalg.norm(right))
    if not likeness >= _LEAST_LIKENESS:
        raise ValueError(f"the exported model strays from the original (cosine {likeness:.2f})")


if __name__ == "__main__":
    export(Path(sys.argv[1]), sys.argv[2], *map(Path, sys.argv[3:]))
