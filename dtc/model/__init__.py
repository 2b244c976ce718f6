"""What the two recipes that are built on PyTorch share."""
