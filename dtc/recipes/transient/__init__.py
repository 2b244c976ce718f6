"""The recipe for short events at unknown times."""
