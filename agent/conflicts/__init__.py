"""Finding the statements of different documents that cannot both hold."""
