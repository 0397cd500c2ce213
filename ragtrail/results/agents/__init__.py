"""Agents: their versions, evaluations, conversations and usage."""
