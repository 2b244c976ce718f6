"""What the rules need from Python: checked settings, and the description of a job."""
