"""Reads a Word file whose XML is not well-formed, as question sites sometimes write it, if no text is lost by that."""

import re

from loaders.documents.elements import Element, parse_xml

# After its first error, libxml2 drops named entities, but it keeps numbered ones.
_NUMBERED = {b"&lt;": b"&#60;", b"&gt;": b"&#62;", b"&amp;": b"&#38;", b"&quot;": b"&#34;", b"&apos;": b"&#39;"}
_NUMBERED |= {b"&": b"&#38;", b"<": b"&#60;"}
_UNSAFE = re.compile(rb"&(?:lt|gt|amp|quot|apos);|&(?!#)|<(?![/?!]|[\w:]+(?:/?>|\s+[\w:]+=|\s+/?>))")
_TEXT = re.compile(rb"<(?:\w+:)?t[\s/>]")


def repaired(data: bytes) -> Element | None:
    """None if the file is cut short, or if its paragraphs or their text would be lost."""
    if not data.rstrip().endswith(b"document>"):
        return None
    root = parse_xml(_UNSAFE.sub(lambda sign: _NUMBERED[sign[0]], data), recover=True)
    if len(list(root.iter("{*}t"))) < len(_TEXT.findall(data)):
        return None
    # Where an end tag is missing, all later paragraphs have slipped into one.
    if any(next(inner.iterancestors("{*}txbxContent"), None) is None for inner in root.iterfind(".//{*}p//{*}p")):
        return None
    # The usual fault is a bracket that crosses a script, as in (NH3)2. The script is then left inside the bracket.
    for script in [*root.iterfind(".//{*}d/{*}sub"), *root.iterfind(".//{*}d/{*}sup")]:
        if (owner := next(script.iterancestors("{*}sSub", "{*}sSup", "{*}sSubSup"), None)) is not None:
            owner.append(script)
    return root
