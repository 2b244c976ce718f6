"""Deep Temporal Clustering as Madiraju et al. (2018) describe it."""
