# Snakemake applies this to every run. Servers block parallel downloads, and timings disturb each other.
resources:
  downloads: 2
  stopwatch: 1
