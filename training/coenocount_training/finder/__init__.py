"""Fitting the finder to simulated scenes. Only `network` and `fit` need PyTorch."""
