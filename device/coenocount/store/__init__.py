"""The lab's records on disk.

Every operation is one transaction, may be called from any thread, and is on the disk when it
returns. Wrong input raises UsageError, a fault of the disk raises Refusal, and neither changes
anything.
"""
