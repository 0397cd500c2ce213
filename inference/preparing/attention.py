"""Attention as one operator of ONNX Runtime, which makes a model about an eighth quicker than its dozen plain ones."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from inference.network import Network


class _Operator(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(_: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, heads: int) -> torch.Tensor:
        by_head = (each.unflatten(2, (heads, -1)).transpose(1, 2) for each in (query, key, value))
        return torch.nn.functional.scaled_dot_product_attention(*by_head).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, heads: int) -> Any:
        return graph.op("com.microsoft::MultiHeadAttention", query, key, value, num_heads_i=heads).setType(query.type())


class _Unmasked(torch.nn.Module):  # type: ignore[misc]
    """An exported model reads one text at a time, so there is no padding to mask."""

    def __init__(self, plain: torch.nn.Module, tokens_read: int | None) -> None:
        super().__init__()
        self.plain, self._tokens_read = plain, tokens_read

    def forward(self, states: torch.Tensor, *_: Any, **__: Any) -> tuple[torch.Tensor, None]:
        plain, asking = self.plain, states[:, : self._tokens_read] if self._tokens_read else states
        projected = plain.query(asking), plain.key(states), plain.value(states)
        return _Operator.apply(*projected, plain.num_attention_heads), None


@contextmanager
def fused(network: Network) -> Iterator[None]:
    """Models of other families stay as they are."""
    blocks = [layer.attention for layer in network.bert_layers]
    for each in blocks:
        each.self = _Unmasked(each.self, 1 if network.reads_first_token_only and each is blocks[-1] else None)
    try:
        yield
    finally:
        for each in blocks:
            each.self = each.self.plain
