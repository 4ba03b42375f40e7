"""coenocount for the Pioreactor. Only `automation` and `leader` import it."""
