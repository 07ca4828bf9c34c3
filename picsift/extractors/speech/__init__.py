"""What is said in a video, line by line. Whisper hears only what a voice detector has passed."""

from picsift.extractors.speech.extractor import SPEECH, Speech

__all__ = ["SPEECH", "Speech"]
