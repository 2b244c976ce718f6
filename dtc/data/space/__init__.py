"""Any spacecraft's magnetic field and position: their files, clock and frames."""
