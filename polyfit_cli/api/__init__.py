"""The Python interface: fit, run and load, and the Model and Results that they return."""
