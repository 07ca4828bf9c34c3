"""A run's folder and its reports."""
