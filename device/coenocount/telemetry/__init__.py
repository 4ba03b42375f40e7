"""Counts over MQTT: the records, their delivery from the outbox, doses and commands."""
