"""From a flask to its result."""
