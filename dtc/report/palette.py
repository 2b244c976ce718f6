"""Colours, apart from matplotlib so that a page can use them without importing it."""

# Okabe & Ito's colours, which readers with colour blindness can tell apart.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")


def cluster_colour(cluster: int) -> str:
    """A CSS colour. Past the palette, hues step by the golden angle."""
    if cluster < len(PALETTE):
        return PALETTE[cluster]
    return f"hsl({cluster * 137.5 % 360:.0f} 60% {32 + 11 * (cluster % 3)}%)"
