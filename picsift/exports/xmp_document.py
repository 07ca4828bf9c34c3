"""Edit an XMP packet in place, keeping everything that picsift does not know about."""

import re
from xml.dom.minidom import Document, Element, Text
from xml.parsers.expat import ExpatError

from defusedxml import minidom

from picsift.photos.metadata.xmp import NAMESPACES

NOT_XMP = (ExpatError, ValueError, IndexError)
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_RDF = NAMESPACES["rdf"]
_EMPTY = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{_RDF}"/></x:xmpmeta>'.encode()


class XmpDocument:
    """A packet with names such as "dc:subject". A damaged one raises one of `NOT_XMP`."""

    def __init__(self, packet: bytes | None = None) -> None:
        self._document: Document = minidom.parseString(packet or _EMPTY)
        self._root = self._document.getElementsByTagNameNS(_RDF, "RDF")[0]
        if not self.children(self._root, "rdf:Description"):
            self.append(self._root, "rdf:Description").setAttribute(
                f"{self._root.prefix}:about", ""
            )
        self.descriptions = self.children(self._root, "rdf:Description")

    def children(self, parent: Element, name: str) -> list[Element]:
        found = parent.getElementsByTagNameNS(*_expanded(name))
        return [element for element in found if element.parentNode is parent]

    def append(self, parent: Element, name: str, text: str | None = None) -> Element:
        prefix, local = name.split(":")
        spelled = f"{self._root.prefix}:{local}" if prefix == "rdf" else name
        element = self._document.createElementNS(NAMESPACES[prefix], spelled)
        if prefix != "rdf":
            element.setAttribute(f"xmlns:{prefix}", NAMESPACES[prefix])
        if text is not None:
            element.appendChild(self._document.createTextNode(text))
        parent.appendChild(element)
        return element

    def structure(self, parent: Element, name: str) -> Element:
        """Append and return a new element that holds fields."""
        element = self.append(parent, name)
        element.setAttributeNS(_RDF, f"{self._root.prefix}:parseType", "Resource")
        return element

    def nested(self, parent: Element, name: str) -> str:
        """Return a field from anywhere inside `parent`, be it an attribute or an element."""
        holders = parent, *parent.getElementsByTagName("*")
        attributes = (each.getAttributeNS(*_expanded(name)) for each in holders)
        elements = map(_text, parent.getElementsByTagNameNS(*_expanded(name)))
        return next(filter(None, (*attributes, *elements)), "")

    def texts(self, name: str) -> list[str] | None:
        """Return the items of a top-level list, or None if there is no such list."""
        holder = self.list_in(self.descriptions, name)
        return None if holder is None else list(map(_text, self.children(holder, "rdf:li")))

    def set_texts(self, name: str, texts: list[str]) -> None:
        holder = self.list_in(self.descriptions, name)
        if holder is None:
            holder = self.append(self.append(self.descriptions[0], name), "rdf:Bag")
        items = self.children(holder, "rdf:li")
        for item in items:
            if _text(item) not in texts:
                holder.removeChild(item)
        for text in dict.fromkeys(texts):
            if text not in map(_text, items):
                self.append(holder, "rdf:li", text)

    def value(self, name: str) -> str:
        """Return a simple property, which may be stored as an attribute or as an element."""
        for holder in self.descriptions:
            elements = map(_text, self.children(holder, name))
            for text in (holder.getAttributeNS(*_expanded(name)), *elements):
                if text:
                    return text
        return ""

    def remove(self, name: str) -> None:
        for holder in self.descriptions:
            if holder.hasAttributeNS(*_expanded(name)):
                holder.removeAttributeNS(*_expanded(name))
            for element in self.children(holder, name):
                holder.removeChild(element)

    def set_default_text(self, name: str, text: str) -> None:
        """Replace a property that has a text for each language with one text for all."""
        self.remove(name)
        languages = self.append(self.append(self.descriptions[0], name), "rdf:Alt")
        item = self.append(languages, "rdf:li", NOT_XML.sub(" ", text))
        item.setAttribute("xml:lang", "x-default")

    def set_value(self, name: str, text: str) -> None:
        self.remove(name)
        prefix = name.partition(":")[0]
        self.descriptions[0].setAttribute(f"xmlns:{prefix}", NAMESPACES[prefix])
        self.descriptions[0].setAttributeNS(NAMESPACES[prefix], name, text)

    def packet(self) -> bytes:
        """Return the document as an XMP packet, which has no XML declaration."""
        return "\n".join(node.toxml() for node in self._document.childNodes).encode() + b"\n"

    def list_in(self, parents: list[Element], name: str) -> Element | None:
        """Return the container of the items of a list in any of `parents`, or None."""
        for parent in parents:
            for found in self.children(parent, name):
                return (self.children(found, "rdf:Bag") + self.children(found, "rdf:Seq"))[0]
        return None


def _expanded(name: str) -> tuple[str, str]:
    prefix, local = name.split(":")
    return NAMESPACES[prefix], local


def _text(element: Element) -> str:
    return "".join(node.data for node in element.childNodes if isinstance(node, Text)).strip()
