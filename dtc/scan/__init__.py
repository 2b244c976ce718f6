"""A search of continuous magnetometer data for flux transfer events, a day at a time."""
