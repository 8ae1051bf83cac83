"""Words the figures of a finding."""

from headwater.model.wording import counted
from headwater.monitor.amounts import percent
from headwater.sql.probes.relations import Block, Item, Join


def figure(value: float) -> str:
    if value == round(value):
        return f"{value:,.0f}"
    return f"{value:,.2f}" if abs(value) >= 1 else f"{value:.4g}"


def part_of(part: float, whole: float) -> str:
    """As in `12 of 480 rows (2.5%)`."""
    if part == whole:
        return f"all {counted(whole, 'row')}" if whole != 1 else "the one row"
    return f"{part:,.0f} of {counted(whole, 'row')} ({percent(part / whole)})"


def inside(block: Block) -> str:
    return f"{block.owner.label}, in {block.label}," if block.label else block.owner.label


def the_join(join: Join, far: Item) -> str:
    return f"the join to {far.label} in {join.block.owner.label}"


def capital(text: str) -> str:
    """A sentence that starts with a name keeps its letters."""
    first = text.partition(" ")[0]
    return text[0].upper() + text[1:] if first in ("the", "its", "a", "no", "one", "in") else text
