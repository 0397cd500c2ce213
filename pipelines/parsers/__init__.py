"""Turns the bytes of a file into normalised text, in the dialect that `structure.rendering` describes."""

from pipelines.parsers.base import Parsed, UnreadableError
from pipelines.parsers.formats import check, recipe
from pipelines.parsers.isolation.pool import ParserPool

__all__ = ["Parsed", "ParserPool", "UnreadableError", "check", "recipe"]
