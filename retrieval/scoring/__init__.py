"""How well a passage fits a question: the index's scores fused, and the reranker's."""
