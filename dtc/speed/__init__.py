"""Side-by-side timings against peers, on one thread. Each `measure` returns rows of speed.csv."""
