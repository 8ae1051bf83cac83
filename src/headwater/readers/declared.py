"""Reads the lineage that people state in headwater.yml."""

from pathlib import Path
from typing import get_args

from headwater.model.assets import Column
from headwater.model.declarations import (
    Alias,
    Declarations,
    DeclaredAsset,
    DeclaredClearance,
    DeclaredDeprecation,
    DeclaredEdge,
    DeclaredPii,
    LayerRule,
    Policy,
)
from headwater.model.edges import ROW_ROLES, EdgeKind, Role
from headwater.model.errors import HeadwaterError
from headwater.model.facts import Facts
from headwater.model.inputs import Input
from headwater.readers.config_file import CheckedConfig, read_config
from headwater.readers.config_schema import AssetEntry, ColumnEntry, EdgeEntry, PolicyEntry
from headwater.readers.loose import words

_ROLES: dict[EdgeKind, tuple[str, ...]] = {
    "value": tuple(role for role in get_args(Role) if role not in ROW_ROLES),
    "rows": ROW_ROLES,
}


def read(input: Input) -> Facts:
    checked = read_config(Path(input.path))
    content = checked.content

    def location(*steps: str | int) -> str:
        return f"{checked.path.name}:{checked.lines[steps]}"

    for index, edge in enumerate(content.edges):
        check_role(edge, checked.place("edges", index))
    declarations = Declarations(
        assets=tuple(asset_of(entry, location("assets", at)) for at, entry in enumerate(content.assets)),
        edges=tuple(edge_of(entry, location("edges", at)) for at, entry in enumerate(content.edges)),
        pii=tuple(
            DeclaredPii(column, _pii_type(checked, column), location("pii", column)) for column in content.pii
        ),
        cleared=tuple(
            DeclaredClearance(column, _reason(checked, column), location("pii_cleared", column))
            for column in content.pii_cleared
        ),
        policies=tuple(
            _policy(entry, location("policies", at), checked.place("policies", at))
            for at, entry in enumerate(content.policies)
        ),
        deprecated=tuple(
            DeclaredDeprecation(column, note, location("deprecated", step))
            for step, column, note in _deprecated(content.deprecated)
        ),
        aliases=tuple(
            Alias(
                checked.expanded(name, "aliases", name),
                checked.expanded(means, "aliases", name),
                location("aliases", name),
            )
            for name, means in content.aliases.items()
        ),
        layers=tuple(
            LayerRule(pattern, layer)
            for layer, patterns in content.layers.items()
            for pattern in words(patterns)
        ),
    )
    return Facts(declarations=declarations)


def _deprecated(columns: dict[str, str] | list[str]) -> list[tuple[str | int, str, str]]:
    if isinstance(columns, list):
        return [(at, column, "") for at, column in enumerate(columns)]
    return [(column, column, note) for column, note in columns.items()]


def _pii_type(checked: CheckedConfig, column: str) -> str:
    pii_type = checked.content.pii[column]
    # Taken as a type, `false` would mark the very column that its writer meant to clear.
    if pii_type.lower() in ("true", "false", "yes", "no"):
        raise HeadwaterError(
            f'{checked.place("pii", column)}: "{pii_type}" is not a type of personal data. '
            "Write a type such as email or phone, or clear the column under `pii_cleared`."
        )
    return pii_type


def _reason(checked: CheckedConfig, column: str) -> str:
    reason = checked.content.pii_cleared[column].strip()
    if reason.lower() in ("", "true", "false", "yes", "no"):
        raise HeadwaterError(
            f'{checked.place("pii_cleared", column)}: "{column}" needs a reason, which audit reports quote. '
            "Write why it holds no personal data."
        )
    return reason


def _policy(entry: PolicyEntry, location: str, place: str) -> Policy:
    forms = (entry.form,) if isinstance(entry.form, str) else tuple(entry.form)
    if not forms or not "".join(words(entry.select)).strip():
        raise HeadwaterError(
            f'{place}: the policy "{entry.name}" forbids nothing. Give `select` a selector, such as '
            "layer:mart, and `form` at least one form."
        )
    return Policy(
        name=entry.name,
        location=location,
        selectors=words(entry.select),
        exclude=words(entry.exclude),
        pii_types=words(entry.pii_type),
        forms=forms,
        strict=entry.strict,
    )


def asset_of(entry: AssetEntry, location: str) -> DeclaredAsset:
    return DeclaredAsset(
        name=entry.name,
        location=location,
        kind=entry.kind,
        layer=entry.layer,
        description=entry.description,
        owners=words(entry.owner),
        tags=words(entry.tags),
        url=entry.url,
        loader=entry.loader,
        columns=tuple(map(_column, entry.columns)),
        reads=words(entry.reads),
    )


def _column(entry: ColumnEntry | str) -> Column:
    if isinstance(entry, str):
        return Column(entry)
    return Column(
        entry.name, entry.type, entry.description, words(entry.tags), bool(entry.pii_type), entry.pii_type
    )


def check_role(entry: EdgeEntry, place: str) -> None:
    if entry.kind and entry.role and entry.role not in _ROLES.get(entry.kind, ()):
        roles = ", ".join(_ROLES.get(entry.kind, ()))
        remedy = f"Use one of: {roles}." if roles else "Remove the role."
        raise HeadwaterError(f'{place}: a {entry.kind} edge can\'t have the role "{entry.role}". {remedy}')


def edge_of(entry: EdgeEntry, location: str) -> DeclaredEdge:
    return DeclaredEdge(
        upstream=entry.upstream,
        downstream=entry.downstream,
        location=location,
        kind=entry.kind,
        role=entry.role,
        formula=entry.formula,
    )
