"""Photos to objects. Pure: arrays and frozen records in and out."""
