import picsift  # noqa: F401  (NumPy must load after it, as in the app, to get its settings)
