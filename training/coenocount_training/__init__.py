"""Offline model building."""
