"""Each extractor reads a photo or video, and returns one kind of finding."""
