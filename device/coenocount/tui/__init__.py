"""The technician's terminal interface. It is a client of the service, and counts nothing."""
