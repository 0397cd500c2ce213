"""The server, and the people who use it."""
