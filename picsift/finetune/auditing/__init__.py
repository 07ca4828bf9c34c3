"""Check a labelled or captioned set before anyone trains on it."""
