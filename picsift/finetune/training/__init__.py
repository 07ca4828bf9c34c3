"""The loop that every method trains with."""
