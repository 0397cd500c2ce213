"""The one structure that every parser produces, and the renderer that makes the indexed text from it."""
