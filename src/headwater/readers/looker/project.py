"""Reads a LookML project: its models, its views and its dashboard files."""

import re
from collections.abc import Mapping
from pathlib import Path

from headwater.model.errors import HeadwaterError
from headwater.model.extras import import_extra
from headwater.model.names import GENERIC, dialect_named
from headwater.model.problems import Problem
from headwater.readers.bi.content import Item
from headwater.readers.bi.files import Files
from headwater.readers.looker.blocks import Block, read_lookml
from headwater.readers.looker.models import MAX_DEPTH, Model, included, resolved
from headwater.readers.looker.reader import Settings
from headwater.readers.looker.semantics import Asked, Semantics
from headwater.readers.loose import Data, mapping, mappings
from headwater.readers.service import public_url
from headwater.readers.text import read_data

_FILES = re.compile(r"\.(lkml|lookml)$", re.IGNORECASE)
_MODEL = ".model.lkml"


class Project:
    def __init__(self, files: Files, semantics: Semantics, settings: Settings, dialect: str | None) -> None:
        self._files, self._semantics, self._settings, self._dialect = files, semantics, settings, dialect
        self._parsed: dict[str, Block | None] = {}
        self._constants: dict[str, str] = {}

    def read(self) -> None:
        import_extra("lkml", "looker")
        files = self._files
        paths = files.below(files.top, _FILES)
        for path in (each for each in paths if each.suffix.lower() != ".lookml"):
            self._parsed[files.part(path)] = None
            with files.reading(path):
                self._parsed[files.part(path)] = read_lookml(path, files.shown(path))
        self._read_constants()
        if self._dialect is None:
            self._guess_dialect()
        for name, file in self._parsed.items():
            if file and name.lower().endswith(_MODEL):
                blocks, absent = included(name, self._parsed)
                connection = self._with_constants(file.values.get("connection", ""))
                self._semantics.add_model(
                    self._model(Path(name).name[: -len(_MODEL)], blocks, absent, connection)
                )
        models = list(self._semantics.models)
        # The views that no model includes are still worth knowing, but nothing can be said to be missing.
        blocks = [block for file in self._parsed.values() if file for block in file.children]
        self._semantics.add_model(self._model("", blocks, ["a model's other files"], ""), only_new=True)
        del self._semantics.models[""]
        self._add_dashboards(
            [each for each in paths if each.name.lower().endswith(".dashboard.lookml")], models
        )

    def _read_constants(self) -> None:
        """The project's own manifest comes last, so that it overrides those that it imports."""
        manifests = sorted(
            (name for name in self._parsed if name.endswith("manifest.lkml")), key=len, reverse=True
        )
        for manifest in filter(None, map(self._parsed.get, manifests)):
            overrides = [each for block in manifest.children for each in block.each("override_constant")]
            self._constants |= {
                each.name: each.values.get("value", "") for each in (*manifest.each("constant"), *overrides)
            }

    def _with_constants(self, text: str) -> str:
        return re.sub(r"@\{(\w+)\}", lambda found: self._constants.get(found[1], found[0]), text)

    def _guess_dialect(self) -> None:
        views = (view for file in self._parsed.values() if file for view in file.each("view"))
        texts = (
            view.values.get("sql_table_name") or view.first("derived_table").values.get("sql", "")
            for view in views
        )
        if any(re.search(r"`[^`\s]+\.[^`\s]+`", text) for text in texts):
            self._dialect = "bigquery"
            message = 'its SQL is read as BigQuery\'s, by how it quotes tables. Set "dialect" for this input.'
            self._files.content.problems.append(
                Problem("unknown_dialect", None, self._files.shown(self._files.top), message)
            )

    def _model(self, name: str, blocks: list[Block], absent: list[str], connection: str) -> Model:
        dialect = dialect_named(self._settings.dialects.get(connection) or self._dialect or GENERIC)
        views, explores = (resolved(blocks, kind, absent) for kind in ("view", "explore"))
        return Model(name, dialect, views, explores, self._constants, absent)

    def _add_dashboards(self, paths: list[Path], models: list[str]) -> None:
        found: dict[str, tuple[Data, Path]] = {}
        for path in paths:
            with self._files.reading(path):
                data = read_data(path)
                if not (
                    listed := [
                        each
                        for each in mappings(data if isinstance(data, list) else [data])
                        if each.get("dashboard")
                    ]
                ):
                    raise HeadwaterError(
                        f'{path}: holds no dashboard. Give each one a "dashboard" key with its name.'
                    )
                found |= {str(each["dashboard"]): (each, path) for each in listed}
        for name, (data, path) in found.items():
            if data.get("extension") != "required":
                with self._files.reading(path):
                    self._add_dashboard(name, data, _elements(name, found), self._files.shown(path), models)

    def _add_dashboard(
        self, name: str, data: Data, elements: list[Data], file: str, models: list[str]
    ) -> None:
        content, title, charts = self._files.content, str(data.get("title") or name), list[str]()
        named = []
        for at, element in enumerate(elements, 1):
            if asked := self._asked(element):
                label = str(element.get("title") or element.get("name") or f"tile {at}")
                key = content.key("dashboard", name, element.get("name") or at)
                charts.append(f"{key}/{at}" if key in content else key)
                self._semantics.add_chart(
                    Item(key=charts[-1], kind="chart", name=label, within=title, file=file), asked, models
                )
                named += [spec["model"] for spec, _ in asked if spec["model"]]
        server = public_url(self._settings.url)
        urls = [f"{server}/dashboards/{model}::{name}" for model in dict.fromkeys(named or models) if server]
        item = Item(
            key=content.key("dashboard", name),
            kind="dashboard",
            name=title,
            file=file,
            url=next(iter(urls), None),
            aliases=tuple(urls[1:]),
            description=str(data.get("description") or ""),
        )
        content.add_dashboard(item, charts)

    def _asked(self, element: Data) -> list[Asked]:
        specs = mappings(element.get("merged_queries")) or ([element] if element.get("explore") else [])
        listens = element.get("listen")
        listens = listens if isinstance(listens, list) else [listens]
        return [
            (
                {**spec, "model": self._with_constants(str(spec.get("model") or ""))},
                [str(field) for listen in listens[at : at + 1] for field in mapping(listen).values()],
            )
            for at, spec in enumerate(specs)
        ]


def _elements(name: str, dashboards: Mapping[str, tuple[Data, Path]]) -> list[Data]:
    """Return a dashboard's tiles, laid over those of the same name in what it extends."""
    chain = [name]
    for each in chain:
        parents = dashboards[each][0].get("extends")
        listed = map(str, parents if isinstance(parents, list) else [parents])
        chain += [
            parent
            for parent in listed
            if parent in dashboards and parent not in chain and len(chain) < MAX_DEPTH
        ]
    merged: list[Data] = []
    for each in reversed(chain):
        inherited = {str(tile["name"]): at for at, tile in enumerate(merged) if tile.get("name")}
        for tile in mappings(dashboards[each][0].get("elements")):
            if (at := inherited.get(str(tile.get("name")))) is None:
                merged.append(tile)
            else:
                merged[at] = {**merged[at], **tile}
    return merged
