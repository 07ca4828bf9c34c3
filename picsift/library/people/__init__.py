"""The people in a library: finding them, showing them, and deciding about them."""
