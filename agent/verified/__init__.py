"""Serving owners' verified answers to the questions that they answer."""
