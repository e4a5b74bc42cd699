"""Calling another gougu server: its address, and the words for a call that fails."""

import json
from urllib.error import HTTPError
from urllib.parse import urlsplit

from formulas.errors import GouguError

TIMEOUT_SECONDS = 120


def server_root(address: str) -> str:
    """From the address of a server or of its endpoint."""
    try:
        parts = urlsplit(address if "://" in address else f"http://{address}")
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise GouguError(f"{address} is not a server's address; write it like http://127.0.0.1:8000")
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/').removesuffix('/sparql')}"


def failed_call(root: str, error: Exception) -> GouguError:
    """Passes on what a gougu server said, or says that none answered."""
    if isinstance(error, HTTPError) and error.headers.get_content_type() in ("application/json", "text/plain"):
        said = error.read(2000).decode(errors="replace").strip()
        try:
            return GouguError(json.loads(said)["error"])
        except (ValueError, KeyError, TypeError):
            return GouguError(f"{root} answered {error.code}: {said}")
    return GouguError(f"no gougu server answers at {root} ({getattr(error, 'reason', error)}); check the address")
