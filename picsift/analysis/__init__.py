"""Pure NumPy and scikit-learn on unit vectors. docs/methods.md explains each rule."""
