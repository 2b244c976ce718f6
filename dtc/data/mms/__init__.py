"""Magnetic field data from the fluxgate magnetometers (FGM) of NASA's MMS mission."""
