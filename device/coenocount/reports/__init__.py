"""Exports and the one-page report, from the records in a store."""
