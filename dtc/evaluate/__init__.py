"""Baselines and scores: the only code that sees true labels."""
