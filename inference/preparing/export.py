"""The one-time export of a model to ONNX.

`exporter` runs it in a process of its own, so that PyTorch's import time and memory stay out of the caller.
"""

import gc
import json
import mmap
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from tokenizers import Encoding

from inference import few_pieces
from inference.network import Network
from inference.preparing import attention
from inference.preparing.exporter import DONE
from inference.runtime import CARD, GRAPH, TOKENIZER, Session

_PROBES = [
    ("How long is parental leave?", "Maria Lopez wrote that parents get sixteen weeks of paid leave, in one block."),
    ("年假有几天？", "员工每年享有十天年假。"),
]
_LEAST_LIKENESS = 0.95
_STAND_IN_WORDS = 1021  # no other weight has as many rows


def export(source: Path, task: str, output: Path, adapter: Path | None = None) -> None:
    network = Network(source, task, adapter=adapter)
    tokenizer = network.tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.save(str(output / TOKENIZER), pretty=False)
    few_pieces.write(output / TOKENIZER)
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
    with (
        tempfile.TemporaryDirectory(dir=graph.parent) as scratch,
        _without_words(network) as words,
        attention.fused(network),
    ):
        plain = f"{scratch}/plain.onnx"
        torch.onnx.export(
            network,
            (torch.tensor([example.ids]) % _STAND_IN_WORDS, torch.tensor([example.type_ids])),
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
    _add_words(graph, words)
    Path(f"{graph}.data").chmod(graph.stat().st_mode)


@contextmanager
def _without_words(network: Network) -> Iterator[np.ndarray]:
    """The word table is most of a model and is not tuned, yet each step of an export would copy it."""
    layer = network.transformer.get_input_embeddings()
    words, padding = layer.weight, layer.padding_idx  # that row may lie beyond the stand-in, and only training needs it
    layer.weight, layer.padding_idx = torch.nn.Parameter(torch.rand(_STAND_IN_WORDS, words.shape[1])), None
    try:
        yield words.detach().numpy()
    finally:
        layer.weight, layer.padding_idx = words, padding


def _add_words(graph: Path, words: np.ndarray) -> None:
    model = onnx.load(graph, load_external_data=False)
    [table] = (each for each in model.graph.initializer if list(each.dims) == [_STAND_IN_WORDS, words.shape[1]])
    with Path(f"{graph}.data").open("ab") as data:
        data.write(bytes(-data.tell() % mmap.ALLOCATIONGRANULARITY))
        place = {"offset": data.tell(), "length": words.nbytes}
        data.write(words.data)
    table.dims[0] = len(words)
    for entry in table.external_data:
        entry.value = str(place.get(entry.key, entry.value))
    onnx.save(model, graph)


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


def serve() -> None:
    """Each line of standard input is a job."""
    gc.freeze()
    for job in map(json.loads, sys.stdin):
        export(Path(job["source"]), job["task"], Path(job["output"]), job["adapter"] and Path(job["adapter"]))
        print(f"\n{DONE}", flush=True)
        gc.collect()
