"""What readers see each method called."""

METHOD_NAMES = {
    "dtc": "DTC",
    "hierarchical": "Linkage",
    "kshape": "k-Shape",
    "multiscale": "Multiscale (ours)",
    "transient": "Transient (ours)",
    "window_std": "Window std",
    "matched_filter": "Matched filter",
    "kasba": "KASBA",
    "kmeans": "k-means",
}
