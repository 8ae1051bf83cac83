"""Writes users' text into Markdown so that it stays text.

GitHub finds mentions, issue numbers and links after it has undone backslash escapes, and spares only code.
So nothing is escaped: whatever is not a plain word becomes code.
"""

import re
from collections.abc import Sequence
from itertools import groupby

from headwater.export.text import one_line, printable, shorten
from headwater.model.wording import listed

LONGEST_NAME = 300
LONGEST_SENTENCE = 600

_BACKTICKS = re.compile("`+")
# GitHub's parser takes no longer run than 80 for the start of code, and would read on as Markdown.
_ENDLESS_BACKTICKS = re.compile("(`{40})(?=`)")
# Quoted text is kept together, so that a formula in a reason becomes one piece of code.
_WORD = re.compile(r"""`[^`]+`[.,;:]?(?!\S)|"[^"]+"[.,;:]?(?!\S)|\S+""")
_PLAIN = re.compile(r"\(?(?:[^\W_]+(?:['-][^\W\d_]+)*)\)?[.,;:?]?")
_COMMIT = re.compile(r"\W*[0-9a-f]{7,40}\W*", re.I)
_QUOTED = re.compile(r"`([^`]+)`")


def code(text: str, most: int | None = LONGEST_NAME) -> str:
    text = _ENDLESS_BACKTICKS.sub(r"\1 ", shorten(printable(one_line(text)), most)) or " "
    ticks = "`" * (_longest_run(text) + 1)
    padding = " " if "`" in (text[0], text[-1]) else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def prose(text: str, most: int | None = LONGEST_SENTENCE) -> str:
    """For a sentence that may hold names or SQL. It must not start a line, where `1.` would open a list."""
    words = _WORD.findall(shorten(printable(one_line(text)), most))
    runs = ((plain, " ".join(run)) for plain, run in groupby(words, _is_plain))
    return " ".join(run if plain else _as_code(run) for plain, run in runs)


def codes(names: Sequence[str], most: int | None = None) -> str:
    return listed([code(name) for name in names], most)


def fenced(lines: Sequence[str], language: str, indent: str = "") -> str:
    lines = [_ENDLESS_BACKTICKS.sub(r"\1 ", printable(line)) for line in lines]
    fence = "`" * max(_longest_run(" ".join(lines)) + 1, 3)
    return "\n".join(indent + line for line in (fence + language, *lines, fence))


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """The cells are Markdown."""
    return "\n".join(
        f"| {' | '.join(map(_in_cell, row))} |" for row in (header, ["---"] * len(header), *rows)
    )


def folded(summary: str, body: str) -> str:
    """`summary` is HTML, so it must hold none of a user's text."""
    return f"<details>\n<summary>{summary}</summary>\n\n{body}\n\n</details>"


def _is_plain(word: str) -> bool:
    return bool(_PLAIN.fullmatch(word)) and not _COMMIT.fullmatch(word)


def _as_code(run: str) -> str:
    stop = run[-1] if len(run) > 1 and run[-1] in ".,;:" and not run.endswith("..") else ""
    run = run.removesuffix(stop)
    quoted = _QUOTED.fullmatch(run)
    return code(quoted[1] if quoted else run, None) + stop


def _longest_run(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text)), default=0)


def _in_cell(text: str) -> str:
    """A pipe ends a cell even inside code. Parsers differ on a backslash before it, so a space parts them."""
    return text.replace("\\|", "\\ |").replace("|", "\\|")
