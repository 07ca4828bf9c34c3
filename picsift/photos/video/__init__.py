"""A video becomes tags, upright sRGB frames, sound, and pieces that any browser plays.

Each function takes a path, reads in flat memory, and raises only `UnreadablePhoto` for a bad file.
These modules load FFmpeg's libraries, so import them where a video is at hand.
"""
