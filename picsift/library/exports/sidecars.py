"""Labels as keywords (dc:subject) in XMP sidecars, which keep all else that they hold."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import cast
from xml.dom.minidom import Document, Element, Text
from xml.parsers.expat import ExpatError

from defusedxml import minidom

from picsift.library.labelling import Labelled
from picsift.library.results import Results

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
DC = "http://purl.org/dc/elements/1.1/"
# Holds the keywords that each set added, so that a later export can take back a corrected one.
OURS = "urn:picsift:xmp:1"
_EMPTY = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{RDF}"/></x:xmpmeta>'.encode()
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_sidecars(photos: Sequence[Labelled], set_name: str) -> Results[Path]:
    # A RAW file and its JPEG can share one sidecar.
    keywords: dict[Path, list[str]] = {}
    for photo in photos:
        if photo.path.is_file():
            labels = [_NOT_XML.sub(" ", label) for label in photo.labels]
            keywords.setdefault(_sidecar(photo.path), []).extend(labels)
    written, notes = [], []
    for sidecar, labels in keywords.items():
        if labels or sidecar.exists():
            try:
                before = sidecar.read_bytes() if sidecar.exists() else _EMPTY
                _replace(sidecar, with_keywords(before, set_name, labels))
                written.append(sidecar)
            except OSError as error:
                notes.append(f"Skipped {sidecar}: {error.strerror}.")
            except (ExpatError, ValueError, IndexError):
                notes.append(f"Skipped {sidecar}: it is not valid XMP, so it was left as it is.")
    return Results(written, notes)


def with_keywords(xmp: bytes, set_name: str, keywords: Sequence[str]) -> bytes:
    document: Document = minidom.parseString(xmp)
    bag = _bag(document)
    holder = cast(Element, cast(Element, bag.parentNode).parentNode)
    added: dict[str, list[str]] = json.loads(holder.getAttributeNS(OURS, "added") or "{}")
    stale = set(added.pop(set_name, ()))
    of_other_sets = {keyword for each in added.values() for keyword in each}
    kept = set()
    for item in bag.getElementsByTagNameNS(RDF, "li"):
        keyword = "".join(node.data for node in item.childNodes if isinstance(node, Text)).strip()
        if keyword in stale - of_other_sets:
            bag.removeChild(item)
        else:
            kept.add(keyword)
    added[set_name] = [k for k in dict.fromkeys(keywords) if k not in kept or k in of_other_sets]
    for keyword in added[set_name]:
        if keyword not in kept:
            _append(document, bag, RDF, "li").appendChild(document.createTextNode(keyword))
    holder.setAttribute("xmlns:picsift", OURS)
    holder.setAttributeNS(OURS, "picsift:added", json.dumps(added, sort_keys=True))
    # Without an XML declaration, which an XMP packet does not have.
    return "\n".join(node.toxml() for node in document.childNodes).encode() + b"\n"


def _bag(document: Document) -> Element:
    root = document.getElementsByTagNameNS(RDF, "RDF")[0]
    descriptions = _children(root, RDF, "Description")
    for description in descriptions:
        for subject in _children(description, DC, "subject"):
            return (_children(subject, RDF, "Bag") + _children(subject, RDF, "Seq"))[0]
    if not descriptions:
        descriptions = [_append(document, root, RDF, "Description")]
        descriptions[0].setAttribute(f"{root.prefix}:about", "")
    return _append(document, _append(document, descriptions[0], DC, "subject"), RDF, "Bag")


def _children(parent: Element, namespace: str, name: str) -> list[Element]:
    return [e for e in parent.getElementsByTagNameNS(namespace, name) if e.parentNode is parent]


def _append(document: Document, parent: Element, namespace: str, name: str) -> Element:
    rdf_prefix = document.getElementsByTagNameNS(RDF, "RDF")[0].prefix
    element = document.createElementNS(
        namespace, f"{'dc' if namespace == DC else rdf_prefix}:{name}"
    )
    if namespace == DC:
        element.setAttribute("xmlns:dc", DC)
    parent.appendChild(element)
    return element


def _sidecar(photo: Path) -> Path:
    """An existing one under darktable's or Lightroom's naming, else a new one under darktable's."""
    names = [stem + suffix for stem in (photo.name, photo.stem) for suffix in (".xmp", ".XMP")]
    candidates = [photo.with_name(name) for name in names]
    return next((path for path in candidates if path.exists()), candidates[0])


def _replace(sidecar: Path, xmp: bytes) -> None:
    partial = sidecar.with_name(f".picsift-{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(xmp)
            file.flush()
            os.fsync(file.fileno())
        if sidecar.exists():
            shutil.copymode(sidecar, partial)
        os.replace(partial, sidecar)
    finally:
        partial.unlink(missing_ok=True)
