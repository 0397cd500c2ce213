"""The audit trail, lineage, review, conflicts and upkeep."""
