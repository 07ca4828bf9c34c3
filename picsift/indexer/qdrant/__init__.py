"""The search index: one protocol, two Qdrant adapters, and the replay that fills them."""
