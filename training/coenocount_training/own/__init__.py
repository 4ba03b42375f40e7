"""A model for the lab's own strain: its objects -> examples -> an SVM, a card and a report."""
