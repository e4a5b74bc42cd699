"""The lengths by which HTML, SVG and Word's older drawings give a picture's size."""

import re

_POINTS = {"pt": 1.0, "in": 72.0, "cm": 72 / 2.54, "mm": 72 / 25.4, "pc": 12.0, "px": 0.75, "": 0.75}
_LENGTH = re.compile(rf"\s*(\d{{1,6}}(?:\.\d{{1,20}})?|\.\d{{1,20}})\s*({'|'.join(_POINTS)})\s*")


def stated_size(width: str, height: str) -> tuple[float, float]:
    """In points; 0 for a side that is missing or relative. A bare number counts pixels."""
    across, down = (float(n[1]) * _POINTS[n[2]] if (n := _LENGTH.fullmatch(side)) else 0 for side in (width, height))
    return across, down


def style_of(declarations: str) -> dict[str, str]:
    pairs = (declaration.partition(":") for declaration in declarations.split(";"))
    return {name.strip().lower(): value.strip() for name, _, value in pairs}
