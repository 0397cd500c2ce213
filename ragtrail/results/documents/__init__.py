"""Sources and their documents: syncs, state, versions, rights and tables."""
