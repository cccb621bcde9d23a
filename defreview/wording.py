def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(name: str) -> str:
    """A name from a file, or a file's name, may hold control characters or bytes that are no text at all."""
    return "".join(character if character.isprintable() else "�" for character in name)
