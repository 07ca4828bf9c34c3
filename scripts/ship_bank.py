"""Embed the concept bank and the OCR prompts into the package. Run it after editing a list."""

from picsift.embedder import Embedder
from picsift.embedder.shipped_texts import ship
from picsift.extractors.text_likelihood import PROMPTS
from picsift.maths.concept_bank import bank_texts

embedder = Embedder()
for ending, texts in ("", sorted({*bank_texts()})), ("-ocr", PROMPTS):
    ship(embedder.info.text_fingerprint + ending, texts, embedder.embed_texts(texts, cache=True))
