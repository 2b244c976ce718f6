"""Layers that every recipe shares: tensors in, tensors out."""
