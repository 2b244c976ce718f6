"""Colours, apart from matplotlib so that a page can use them without importing it."""

import colorsys

# Okabe & Ito's colours, which readers with colour blindness can tell apart.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")


def cluster_colour(cluster: int) -> str:
    """A colour as #RRGGBB. Past the palette, hues step by the golden angle."""
    if cluster < len(PALETTE):
        return PALETTE[cluster]
    parts = colorsys.hls_to_rgb(
        (255 + cluster * 137.5) % 360 / 360, 0.32 + 0.11 * (cluster % 3), 0.6
    )
    return "#" + "".join(f"{round(255 * part):02X}" for part in parts)
