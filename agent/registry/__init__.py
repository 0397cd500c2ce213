"""Every version of every agent, and which one is in service."""
