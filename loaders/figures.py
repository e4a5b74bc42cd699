"""Which pictures does a text refer to, and which of them are safe to keep?"""

import base64
import binascii
import hashlib
import re
from html import unescape

from loaders import limits
from loaders.model import Figure

# Raster types only, told by content: an SVG can carry scripts, and a name can lie.
_SIGNATURE = re.compile(
    rb"(?P<png>\x89PNG\r\n\x1a\n)|(?P<jpg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF....WEBP)|(?P<bmp>BM....\0{4})",
    re.DOTALL,
)
MARKDOWN_IMAGE = re.compile(
    r"""!\[[^\]\n]{0,500}\]\(\s*(?:<([^<>\n]+)>|((?>(?:[^()\n"]|\([^()\n]*\))*)))(?:"[^"\n]*"\s*)?\)"""
    r"""|!\[\[([^\]|\n]{1,500})[^\]\n]{0,50}\]\]"""
)
IMAGE_TAG = re.compile(
    r"""<(?:\w+:)?(?i:img|image|imagedata|graphic|inline-graphic)\b[^<>]*?"""
    r"""[\s:](?i:src|href|fileref)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s<>]+))[^<>]*>"""
)
LATEX_IMAGE = re.compile(r"\\includegraphics\*?\s*(?:\[[^\]]{0,300}\])?\s*\{([^{}]+)\}")
_REMOTE = re.compile(r"(?i)(?!file:)[a-z][a-z0-9+.-]+:|//")


def references(text: str) -> list[str]:
    """The local pictures that Markdown, HTML, XML or LaTeX text names."""
    if "![" not in text and "<" not in text and "\\includegraphics" not in text:
        return []
    found = (target(match) for form in (MARKDOWN_IMAGE, IMAGE_TAG, LATEX_IMAGE) for match in form.finditer(text))
    return [name for name in found if name and not is_remote(name)]


def target(image: re.Match[str]) -> str:
    return unescape(image[image.lastindex or 0].strip())


def is_remote(reference: str) -> bool:
    return _REMOTE.match(reference) is not None


def figure_of(data: bytes) -> Figure | None:
    kind = _SIGNATURE.match(data)
    if not kind or len(data) > limits.FIGURE_BYTES:
        return None
    return Figure(f"{hashlib.sha256(data).hexdigest()}.{kind.lastgroup}", data)


def embedded(encoded: str) -> bytes:
    """The bytes of a `data:` address, or of bare base64."""
    try:
        return base64.b64decode(encoded.rpartition(",")[2].encode("ascii", "ignore"))
    except binascii.Error:
        return b""
