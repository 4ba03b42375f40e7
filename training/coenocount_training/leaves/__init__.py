"""The leaf paper, and any other photos that each show one specimen on a plain background."""
