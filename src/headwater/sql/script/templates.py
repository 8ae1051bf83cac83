"""Hide template syntax from the tokenizer, without moving a character.

A hole, such as `{{ ds }}`, is spelled in private-use characters, one for one, so that it reads as part
of a word wherever it stands. A tag, such as `{% if x %}`, becomes a comment.
"""

import re
from typing import Literal, NamedTuple

from headwater.model.names import GENERIC

_SHIFT = 0xE000
_HIDE = {code: code + _SHIFT for code in range(0x100)}
_SHOW = {code + _SHIFT: code for code in range(0x100)}
HOLE = re.compile("[\ue000-\ue0ff]+")
_HIDDEN_TAG = re.compile("\\{#([\ue000-\ue0ff][^#]*)#\\}")

_INNER = r"""(?:[^{}'"%]|%(?!\})|'[^'\n]*+'|"[^"\n]*+"|\{[^{}]*+\})*+"""
_TAGS = (
    "if|elif|else|endif|for|endfor|set|endset|macro|endmacro|call|endcall|raw|endraw|do|include|import|from|"
    "extends|block|endblock|with|endwith|filter|endfilter|snapshot|endsnapshot|test|endtest|break|continue"
)
_JINJA = re.compile(
    r"\{#(?:(?!\{#).)*?#\}"
    rf"|\{{%[-+]?\s*(?P<tag>{_TAGS})\b(?P<rest>{_INNER})%\}}"
    rf"""|\{{\{{[-+]?(?P<value>(?:\s*+[A-Za-z_(]|\s++['"\d](?<!['"])|\s++(?=['"])){_INNER})\}}\}}""",
    re.DOTALL,
)
_VARIABLE = r"\$\{[\w.:-]++(?:[=:]-?[^{}\n]*+)?\}|\{(?<![{$]\{)[A-Za-z_][\w.]*+\}|%\(\w+\)[sd]"
_AMPERSAND = r"&(?<![Uu]&(?=['\"]))&?(?:[A-Za-z_]\w*+|\d++|\{\w+\})"
# sqlglot reads `$1,$2` as the start of a dollar-quoted string.
_NUMBERED = r"\$(?<![\w$]\$)\d++"
_DIALECT_HOLES = {
    GENERIC: rf"\$\(\w+\)|{_NUMBERED}",
    "duckdb": _NUMBERED,
    "oracle": rf"{_AMPERSAND}(?:\.(?=[.\w]))?",
    "postgres": rf"{_NUMBERED}|@extschema@",
    "redshift": _NUMBERED,
    "snowflake": rf"{_AMPERSAND}|<%\s*[\w.]+\s*%>",
    "tsql": r"\$\(\w+\)",
}
_HOLES = {dialect: re.compile(f"{_VARIABLE}|{holes}") for dialect, holes in _DIALECT_HOLES.items()}
_PLAIN_HOLES = re.compile(_VARIABLE)
_HOLE_SIGNS = ("{", "%(", "$", "&", "<%", "@extschema@")

_ARGUMENT = r"""\s*['"]([\w.-]+)['"]\s*"""
_REF = re.compile(rf"\s*ref\((?:{_ARGUMENT},)?{_ARGUMENT}\)\s*-?")
_SOURCE = re.compile(rf"\s*source\({_ARGUMENT},{_ARGUMENT}\)\s*-?")
_PRINTS_NOTHING = re.compile(r"""\s*(?:(?:config|log|print)\s*\(|['"][^'"]*['"]\s*if\s+not\s+loop\.)""")
_BETWEEN_ROUNDS = re.compile(r"\s*(?:not\s+loop\.(?:last|first)|loop\.index0?\s*(?:[<>]|!=)[\s\w.]*)\s*-?")
_PART_OF_A_WORD = re.compile(
    r"(?<=\w)\{%-?\s*if\b[^%{]*%\}\w*(?:\{%-?\s*el[^%{]*%\}\w*)*\{%-?\s*endif\s*-?%\}"
)
_LITERAL_SET = re.compile(r"""\s*(\w+)\s*=\s*(?:'([^'\n\\]*)'|"([^"\n\\]*)")\s*-?""")
_LONGEST_VALUE = 1_000


class Tag(NamedTuple):
    kind: Literal["if", "else", "endif", "include"]
    position: int


def restore(text: str) -> str:
    """Undo `mask`, in the text of a string."""
    return _HIDDEN_TAG.sub(r"{%\1%}", text).translate(_SHOW)


def substitute(text: str) -> str:
    """Write out the names that the template fixes itself. Lines stay where they are."""
    if "{{" not in text:
        return text
    values: dict[str, str] = {}
    depth = 0

    def written_out(match: re.Match[str]) -> str:
        nonlocal depth
        tag, value = match["tag"], match["value"]
        depth += (tag in ("if", "for", "macro")) - (tag in ("endif", "endfor", "endmacro"))
        if tag in ("set", "for"):
            for name in re.findall(r"\w+", re.split(r"=|\bin\b", match["rest"])[0]):
                values.pop(name, None)
            literal = _LITERAL_SET.fullmatch(match["rest"])
            if literal and not depth and len(match["rest"]) < _LONGEST_VALUE:
                values[literal[1]] = literal[2] or literal[3] or ""
        if value is None:
            return match[0]
        known = values.get(value.strip(" \t\r\n-"))
        if ref := _REF.fullmatch(value):
            known = ref[2]
        elif source := _SOURCE.fullmatch(value):
            known = f"{source[1]}.{source[2]}"
        return match[0] if known is None else known + "\n" * value.count("\n")

    return _JINJA.sub(written_out, text)


def mask(text: str, dialect: str) -> tuple[str, list[Tag]]:
    """Return a text of the same length that can be tokenized, and the tags that choose between parts."""
    tags: list[Tag] = []
    if "{{" in text or "{%" in text:
        text, tags = _mask_jinja(_PART_OF_A_WORD.sub(_hidden, text) if "{%" in text else text)
    if any(map(text.__contains__, _HOLE_SIGNS)):
        text = _HOLES.get(dialect, _PLAIN_HOLES).sub(_hidden, text)
    return text, tags


def _hidden(match: re.Match[str]) -> str:
    return match[0].translate(_HIDE)


def _comment(text: str) -> str:
    return "{#" + text[2:-2].translate(_HIDE) + "#}"


def _mask_jinja(text: str) -> tuple[str, list[Tag]]:
    parts: list[str] = []
    tags: list[Tag] = []
    done = 0
    skipped_from = 0
    skipped_until: tuple[str, ...] = ()
    for match in _JINJA.finditer(text):
        tag, value, start = match["tag"], match["value"], match.start()
        if skipped_until:
            if tag in skipped_until:
                parts.append(_comment(text[skipped_from : match.end()]))
                done, skipped_until = match.end(), ()
                if tag in ("else", "elif"):
                    tags.append(Tag("if", start))
            continue
        if tag is None and value is None:
            continue
        parts.append(text[done:start])
        done = start
        if tag and (closers := _closers(tag, match["rest"])):
            skipped_from, skipped_until = start, closers
            continue
        done = match.end()
        if tag or _PRINTS_NOTHING.match(value):
            parts.append(_comment(match[0]))
        else:
            parts.append(_hidden(match))
        if tag in ("if", "for"):
            tags.append(Tag("if", start))
        elif tag in ("elif", "else"):
            tags.append(Tag("else", start))
        elif tag in ("endif", "endfor"):
            tags.append(Tag("endif", start))
        elif tag in ("include", "extends"):
            tags.append(Tag("include", start))
    return "".join([*parts, text[done:]]), tags


def _closers(tag: str, rest: str) -> tuple[str, ...]:
    """Return the tags that end a stretch which gives no SQL, if `tag` starts one."""
    if tag in ("macro", "call", "test") or (tag == "set" and "=" not in rest):
        return ("end" + tag,)
    # A loop's body is read once, so what separates its rounds is left out.
    if tag == "if" and _BETWEEN_ROUNDS.fullmatch(rest):
        return ("endif", "else", "elif")
    return ()
