"""A label as a person types it becomes the texts that the model reads."""

from collections.abc import Sequence

from picsift.errors import InputError

TEMPLATES = ("this is a photo of {}.",)

_SENTENCE_WORDS = 6
_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？", "؟", "।")


def prompts_for(text: str, templates: Sequence[str] | None = None) -> list[str]:
    """The texts whose mean vector stands for `text`. A sentence stays as it is."""
    for template in templates or ():
        if "{}" not in template:
            raise InputError(f"The template {template!r} needs {{}} where the label goes.")
    text = text.strip()
    if len(text.split()) >= _SENTENCE_WORDS or text.endswith(_SENTENCE_ENDS):
        return [text]
    return [template.replace("{}", text) for template in templates or TEMPLATES]
