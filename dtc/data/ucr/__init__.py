"""The UCR Time Series Classification Archive."""
