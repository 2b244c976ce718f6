"""Colours, apart from matplotlib so that a page can use them without importing it."""

import colorsys

# Okabe & Ito's colours, which readers with colour blindness can tell apart.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
GREY = "#808A94"


def cluster_colour(cluster: int) -> str:
    """A colour as #RRGGBB that shows on white and on black. -1, for no cluster, is grey.

    Past the palette's six hues, further ones step by the golden angle.
    """
    if cluster < 6:
        return PALETTE[cluster] if cluster >= 0 else GREY
    hue = (165 + cluster * 137.5) % 360 / 360
    parts = colorsys.hls_to_rgb(hue, 0.58 - 0.09 * (cluster % 3), 0.55)
    return "#" + "".join(f"{round(255 * part):02X}" for part in parts)
