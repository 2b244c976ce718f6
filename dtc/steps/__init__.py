"""Files in, files out: each module is one job, with a `run` that takes paths and settings."""
