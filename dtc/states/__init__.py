"""The states of one long recording."""
