"""Counts over MQTT: the records, their delivery from the outbox, and commands."""
