"""What owners look after, and what askers are told of it."""
