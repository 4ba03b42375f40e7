"""The one process that owns the rig and the store.

`operations.Operations` is all that a front can ask. `client.connect` gives the same object over
the socket, and `simulated.simulated_service` runs a whole instrument inside the caller.
"""
