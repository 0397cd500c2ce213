"""From passages to a quoted answer: excerpts, their ranking, editions and confidence."""
