"""The questions that got no good answer, as owners may see them."""
