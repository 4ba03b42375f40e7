"""The lab's records and what follows from them. Pure: no file, clock or network."""
