"""Checking and correcting the objects of a count."""
