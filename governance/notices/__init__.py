"""What askers are told about their answers, on the page and in chats."""
