"""Fitting the finder to simulated scenes. All but `lessons` needs PyTorch."""
