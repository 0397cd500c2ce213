"""The Feishu and Lark wiki: docs, sheets and files, with their rights."""

from pipelines.sources.connectors.feishu.connector import Feishu

__all__ = ["Feishu"]
