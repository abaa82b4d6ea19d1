"""Text that came from outside."""


def printable(text: str) -> str:
    """`text` with control characters, direction overrides and lone surrogates spelt out. Line breaks stay."""
    if text.isprintable():
        return text
    return "".join(
        character if character.isprintable() or character == "\n" else ascii(character)[1:-1]
        for character in text
    )
