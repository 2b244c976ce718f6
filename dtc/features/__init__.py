"""Building blocks that the methods share: words, graphs, k-means, samples and threads."""
