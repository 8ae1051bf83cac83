"""Makes users' text fit on a line."""

import re

# Control characters, and those that reorder or break the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
JINJA_START = re.compile(r"\{(?=[{%#])")


def printable(text: str, *, lines: bool = False) -> str:
    """Spell out what a terminal would obey, such as an escape sequence in a column's name."""
    if lines:
        return "\n".join(printable(line) for line in text.replace("\r\n", "\n").expandtabs(4).split("\n"))
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return " ".join(part.strip() for part in text.splitlines() if part.strip())


def shorten(text: str, most: int | None) -> str:
    return text if most is None or len(text) <= most else text[: most - 4].rstrip() + " ..."
