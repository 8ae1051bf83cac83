"""Turns the API's descriptions of explores into the LookML that they came from, as far as they tell it."""

from collections.abc import Mapping

from headwater.model.names import DIALECTS, OTHER_SPELLINGS, dialect_named
from headwater.readers.looker.blocks import Block
from headwater.readers.looker.models import Model
from headwater.readers.loose import Data, mapping, mappings

_KINDS = {"dimensions": "dimension", "measures": "measure", "filters": "filter", "parameters": "parameter"}


def described_model(name: str, explores: Mapping[str, Data], dialect: str | None) -> Model:
    words = [str(each.get("dialect_name")).split("_")[0].rstrip("0123456789") for each in explores.values()]
    known = [word for word in words if word in DIALECTS or word in OTHER_SPELLINGS]
    model = Model(name, dialect_named(known[0] if known else dialect), is_from_api=True)
    for explore, data in explores.items():
        if data:
            _add_explore(model, explore, data)
        else:
            model.absent.append(f'the explore "{explore}"')
    return model


def _add_explore(model: Model, name: str, data: Data) -> None:
    listed = [
        (kind, each)
        for key, kind in _KINDS.items()
        for each in mappings(mapping(data.get("fields")).get(key))
    ]
    views = {_alias(each): str(each.get("original_view") or _alias(each)) for _, each in listed}
    joins = mappings(data.get("joins"))
    joined = {str(each.get("name")) for each in joins}
    base = next((alias for alias in views if alias not in joined), name)
    explore = model.explores[name] = Block(
        "explore", name, values={"view_name": base, "from": views.get(base, base)}
    )
    explore.values |= _texts(data, "sql_always_where", "sql_always_having")
    for holder, alias in ((data, base), *((each, str(each.get("name"))) for each in joins)):
        view = views.setdefault(alias, str(holder.get("from") or alias))
        model.views.setdefault(view, Block("view", view)).values |= _texts(holder, "sql_table_name")
        if holder is not data:
            values = _texts(holder, "sql_on", "foreign_key") | {"from": view}
            explore.children.append(Block("join", alias, values=values))
    for kind, each in listed:
        view = views[_alias(each)]
        block = model.views.setdefault(view, Block("view", view))
        own = str(each.get("name")).rpartition(".")[2]
        if all(child.name != own for child in block.children):
            block.children.append(_field(kind, own, each))


def _alias(field: Data) -> str:
    return str(field.get("name")).partition(".")[0]


def _field(kind: str, name: str, data: Data) -> Block:
    values = _texts(data, "sql", "type", "description")
    values["primary_key"] = "yes" if data.get("primary_key") else "no"
    # A group's timeframes are listed one by one, and so are no group here.
    if values.get("type") == "time":
        del values["type"]
    filters = {
        str(each.get("field")): str(each.get("condition") or "") for each in mappings(data.get("filters"))
    }
    whens = [
        Block("when", values={"sql": str(each.get("condition"))})
        for each in mappings(data.get("sql_case"))
        if each.get("condition")
    ]
    return Block(
        kind, name, None, values, pairs={"filters": filters}, children=[Block("case", children=whens)]
    )


def _texts(data: Data, *keys: str) -> dict[str, str]:
    return {key: data[key].strip() for key in keys if isinstance(data.get(key), str) and data[key].strip()}
