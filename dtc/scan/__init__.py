"""A search of continuous MMS data for bipolar pulses in B_N, a day at a time."""
