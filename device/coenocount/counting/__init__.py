"""Objects to a concentration, its interval and the reasons to doubt it. Pure."""
