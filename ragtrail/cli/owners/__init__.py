"""Commands for the owners of sources."""
