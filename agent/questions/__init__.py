"""The way of a question: admit, search, quote or hand to a model, and record."""
