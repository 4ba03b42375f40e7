"""A culture over time."""
