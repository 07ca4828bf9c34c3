"""The model card of a converted folder. It names no path on the user's computer."""

from pathlib import Path

from picsift.embedder.layout import open_clip_config

_PIPELINE_TOKENS = 64  # the length to which the zero-shot pipeline pads a SigLIP's text

_EXAMPLES = """\
With sentence-transformers:

```python
from PIL import Image
from sentence_transformers import SentenceTransformer

model = SentenceTransformer("{folder}")
photos = model.encode([Image.open("photo.jpg")])
print(model.similarity(model.encode(["a blue shirt"]), photos))
```

With transformers:

```python
from PIL import Image
from transformers import AutoModel, AutoProcessor

model = AutoModel.from_pretrained("{folder}")
inputs = AutoProcessor.from_pretrained("{folder}")(
    text=["a blue shirt"],
    images=[Image.open("photo.jpg")],
    padding="max_length",  # SigLIP reads its padding, so padding=True gives wrong vectors
    truncation=True,
    return_tensors="pt",
)
outputs = model(**inputs)
print(outputs.text_embeds @ outputs.image_embeds.T)
```
"""

_PIPELINE_EXAMPLE = """
With the zero-shot pipeline:

```python
from transformers import pipeline

classify = pipeline("zero-shot-image-classification", model="{folder}")
print(classify("photo.jpg", candidate_labels=["shirt", "shoe"]))
```
"""

_CARD = """\
---
library_name: sentence-transformers
pipeline_tag: zero-shot-image-classification
tags: [transformers]
{base_model}---

# {title}

Converted from OpenCLIP's format by `picsift convert`, which checked that it gives the same
vectors. The tokenizer cleans up text as OpenCLIP does. The source model's licence applies.
{report}
{examples}"""


def loading_examples(source: Path, folder: str) -> str:
    """Return Markdown that shows how to load the model in `source` once converted to `folder`."""
    text = open_clip_config(source)["model_cfg"]["text_cfg"]
    if text.get("pool_type") == "last" and text.get("context_length") != _PIPELINE_TOKENS:
        note = f"The zero-shot pipeline takes only SigLIP models of {_PIPELINE_TOKENS} tokens."
        return f"{_EXAMPLES.format(folder=folder)}\n{note}\n"
    return (_EXAMPLES + _PIPELINE_EXAMPLE).format(folder=folder)


def model_card(name: str, source: Path) -> str:
    """Return the card for the conversion of the model `name`, whose files are in `source`."""
    is_local, is_tuned = Path(name).is_absolute(), (source / "report.html").exists()
    return _CARD.format(
        base_model="" if is_local else f"base_model: {name}\n",
        title=source.name if is_local else name,
        report="It was fine-tuned, and `report.html` has the results.\n" if is_tuned else "",
        examples=loading_examples(source, "THIS_FOLDER"),
    )
