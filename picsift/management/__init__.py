"""Actions that involve several features: forgetting, undo, switching models, and training data."""
