"""Follows a retyped value through a script, to the expressions that suffer from the new type."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from sqlglot import exp

from headwater.model.names import GENERIC, TableName
from headwater.sql.binding.tables import Table
from headwater.sql.flow.roles import CONDITIONAL, ROLE
from headwater.sql.flow.values import Leaf, Value
from headwater.sql.meaning.grain import fused
from headwater.sql.meaning.trail import Trail
from headwater.sql.meaning.types import Loss, SqlType, loss, parse_type
from headwater.sql.parsing import room_to_work

_PASSING: dict[tuple[type, ...], tuple[str, ...]] = {
    (exp.Paren, exp.Alias, exp.Window, exp.Filter, exp.IgnoreNulls, exp.RespectNulls, exp.Nullif): ("this",),
    (exp.Min, exp.Max, exp.AnyValue, exp.First, exp.Last, exp.FirstValue, exp.LastValue, exp.NthValue): (
        "this",
    ),
    (exp.ArgMax, exp.ArgMin, exp.Mode, exp.Order, exp.Subquery): ("this",),
    (exp.Lag, exp.Lead): ("this", "default"),
    (exp.Coalesce, exp.Greatest, exp.Least, exp.Distinct): ("this", "expressions"),
    (exp.If, exp.Nvl2): ("true", "false"),
    (exp.Case,): ("ifs", "default"),
}
"""The arguments that may become the result as they are."""
_KEEPING_TYPE = (exp.Sum, exp.Add, exp.Sub, exp.Neg, exp.Abs)
"""Their results take the new type, so a division further on suffers too."""
_ARITHMETIC = (
    exp.Mul,
    exp.Div,
    exp.IntDiv,
    exp.Mod,
    exp.Pow,
    exp.SafeDivide,
    exp.Avg,
    exp.Round,
    *_KEEPING_TYPE,
)
_IGNORING = (exp.Count, exp.ApproxDistinct, exp.Predicate, exp.Connector, exp.Not, exp.Ordered)
_BY_DAY = (
    exp.Date,
    exp.TsOrDsToDate,
    exp.Year,
    exp.Quarter,
    exp.Month,
    exp.Week,
    exp.WeekOfYear,
    exp.LastDay,
)
_UNITS: dict[Loss, frozenset[str]] = {
    "fractional seconds": frozenset({"millisecond", "microsecond", "nanosecond", "epoch"}),
}
_UNITS["time of day"] = _UNITS["fractional seconds"] | {"hour", "minute", "second", "time"}


class Use(NamedTuple):
    kind: Literal["computation", "arithmetic", "join"]
    formula: str
    line: int
    other_type: str | None = None
    """For a join, the type of the column on the other side, if it is known."""


class Uses(NamedTuple):
    carriers: set[str]
    """The written columns that hold the value as it is, and so take the new type."""
    columns: dict[str, Use]
    """The written columns that suffer, each with the expression at fault."""
    elsewhere: list[Use]
    """For a change of family: every join and all arithmetic on the value, wherever they stand."""


class Following:
    def __init__(
        self, trail: Trail, is_retyped: Callable[[TableName, str], bool], lost: Loss, new: SqlType
    ) -> None:
        self._trail = trail
        self._is_retyped = is_retyped
        self._lost = lost
        self._new = new
        self._fates: dict[Value, tuple[bool, Use | None]] = {}

    def into(self, label: str | None) -> Uses:
        uses = Uses(set(), {}, [])
        with room_to_work:
            for write in self._trail.written.get(label, ()):
                for name, value in write.columns:
                    carries, use = self._fate(value)
                    if carries:
                        uses.carriers.add(str(name))
                    if use:
                        uses.columns.setdefault(str(name), use)
            if self._lost == "family":
                uses.elsewhere.extend(dict.fromkeys(self._clashes()))
        return uses

    def _fate(self, value: Value) -> tuple[bool, Use | None]:
        """Return whether a value has the new type, and the first computation that makes it worse."""
        if value not in self._fates:
            self._fates[value] = False, None
            self._fates[value] = self._find(value)
        return self._fates[value]

    def _find(self, value: Value) -> tuple[bool, Use | None]:
        if isinstance(value, Leaf) and not value.inputs:
            table = value.table
            return isinstance(table, Table) and not value.path and self._is_retyped(
                table.name, value.column
            ), None
        fates = [self._fate(each) for each, role in value.inputs if role & ROLE < CONDITIONAL]
        use = next((use for _, use in fates if use), None)
        step = value.step
        if step is None or step.renames or not isinstance(step.node, exp.Expr):
            return any(carries for carries, _ in fates), use
        carries = False
        for name in step.node.walk():
            named = self._trail.value_of(name)
            if named and named is not value and self._fate(named)[0]:
                passes, operation = self._climb(name, step.node)
                carries |= passes
                if operation is not None:
                    use = Use("computation", *step.quoted())
        return carries, use

    def _climb(self, node: exp.Expr, top: exp.Expr | None) -> tuple[bool, exp.Expr | None]:
        """Return whether a value reaches `top` with its type, and the operation on the way that suffers."""
        operation = None
        while node is not top and (parent := node.parent) is not None:
            if isinstance(parent, exp.Cast):
                if not self._survives(parent):
                    return False, operation
            elif isinstance(parent, exp.Select):
                if node.arg_key != "expressions" or top is None:
                    return False, operation
            elif (keys := _passing(parent)) is not None:
                if node.arg_key not in keys:
                    return False, operation
            elif isinstance(parent, _IGNORING) or not self._suffers(parent):
                return False, operation
            else:
                operation = operation or parent
                if not isinstance(parent, _KEEPING_TYPE) or self._lost not in ("fraction", "digits"):
                    return False, operation
            node = parent
        return True, operation

    def _survives(self, cast: exp.Cast) -> bool:
        """A cast that cuts as much as the new type does gives the same result as before."""
        target = parse_type(cast.to.sql(), GENERIC)
        if target is None or self._lost == "family":
            return False
        return target.family != self._new.family or loss(target, self._new) == self._lost

    def _suffers(self, operation: exp.Expr) -> bool:
        if self._lost == "family":
            return isinstance(operation, _ARITHMETIC)
        if units := _UNITS.get(self._lost):
            unit = operation.this if isinstance(operation, exp.Extract) else operation.args.get("unit")
            interval = operation.expression if isinstance(operation.expression, exp.Interval) else None
            if isinstance(unit := unit or (interval and interval.unit), exp.Expr):
                return unit.name.lower().removesuffix("s") in units
            is_by_day = isinstance(operation, _BY_DAY) or operation.key.startswith("day")
            return self._lost == "time of day" and not is_by_day
        if isinstance(operation, exp.Round) and self._lost == "fraction":
            places = operation.args.get("decimals")
            return places is not None and not (places.is_int and int(places.name) <= self._new.scale)
        return isinstance(operation, exp.Func | exp.Binary | exp.Unary)

    def _clashes(self) -> list[Use]:
        found = []
        for node, value, excerpts in self._trail.names.values():
            if not self._fate(value)[0]:
                continue
            comparison = node.parent
            if (operation := self._climb(node, None)[1]) is not None:
                found.append(Use("arithmetic", excerpts.generated(operation)[0], excerpts.line(node)))
            elif isinstance(comparison, exp.Predicate):
                join = node.find_ancestor(exp.Join, exp.Select)
                side = comparison.expression if node is comparison.this else comparison.this
                other = self._trail.value_of(side) if isinstance(side, exp.Expr) else None
                if isinstance(join, exp.Join) and not (other and self._fate(other)[0]):
                    found.append(Use("join", *excerpts.join(join), other.type if other else None))
        return found + self._fused()

    def _fused(self) -> list[Use]:
        """Return the joins whose `USING` pairs the value with a column that keeps its type."""
        found = []
        for rows in self._trail.queries.values():
            for join in (item.join for item in rows.items if item.join):
                for pair in fused(join, rows):
                    others = [value for value in pair if not self._fate(value)[0]]
                    if len(others) == 1:
                        found.append(Use("join", *rows.excerpts.join(join), others[0].type))
        return found


def _passing(node: exp.Expr) -> tuple[str, ...] | None:
    return next((keys for kinds, keys in _PASSING.items() if isinstance(node, kinds)), None)
