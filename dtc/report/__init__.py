"""Tables, figures and pages. No torch."""
