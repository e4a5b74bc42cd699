"""The Symbol font, in which older Word files write Greek letters and signs under the codes of Latin ones."""

_ROWS = {
    0x20: " !∀#∃%&∋()∗+,-./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xA1: "ϒ′≤/∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
    0xF1: "⟩∫",
}
_CHARACTERS = {start + offset: character for start, row in _ROWS.items() for offset, character in enumerate(row)}
# Word also stores each code raised into the private use area.
PRIVATE_CODES = {0xF000 + code: character for code, character in _CHARACTERS.items()}
CODES = _CHARACTERS | PRIVATE_CODES


def symbol(hexadecimal: str) -> str:
    try:
        return CODES.get(int(hexadecimal, 16), "")
    except ValueError:
        return ""
