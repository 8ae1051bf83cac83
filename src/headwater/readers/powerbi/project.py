"""Reads the models and reports that Power BI Desktop and Fabric save as folders."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from headwater.model.errors import HeadwaterError
from headwater.model.facts import Facts
from headwater.model.inputs import Input
from headwater.model.names import dialect_named
from headwater.model.problems import Problem
from headwater.readers.bi.content import Content, Item
from headwater.readers.bi.files import Files
from headwater.readers.bi.query import NotUnderstood, Query
from headwater.readers.loose import mapping, mappings, unpacked
from headwater.readers.powerbi.model import Field, Model, add_tmdl, is_automatic, json_measures, json_model
from headwater.readers.powerbi.names import Names
from headwater.readers.powerbi.reports import Page, Report, add_report
from headwater.readers.powerbi.semantics import Semantics
from headwater.readers.powerbi.tmdl import TmdlError, parse_tmdl
from headwater.readers.powerbi.visuals import filters_of, read_visual
from headwater.readers.text import MEGABYTE, parse_json, read_text

SYSTEM = "Power BI"
SERVICE = "service"
"""The site in the keys of hosted models, which the scanner gives them too."""
MAX_BYTES = 256 * MEGABYTE

_FILES = re.compile(r"\.(pbir|tmdl|bim)$", re.IGNORECASE)
_SUFFIX = re.compile(r"\.(SemanticModel|Dataset|Report|bim|tmdl)$", re.IGNORECASE)
_HOSTED = "it is hosted; add its folder to this input, or add the scanner API as another input"


def read_project(input: Input) -> Facts:
    return _Project(input).read()


def model_of(file: Path) -> Path:
    """Return the folder that a model's file is part of, or the file if it stands alone."""
    for folder in file.parents[:3]:
        if (folder / "definition.pbism").is_file() or folder.suffix.lower() in (".semanticmodel", ".dataset"):
            return folder
    if file.suffix.lower() == ".bim":
        return file
    whole = (folder for folder in file.parents[:2] if (folder / "model.tmdl").is_file())
    return next(whole, file.parent.parent if file.parent.name == "tables" else file.parent)


def _json(path: Path) -> Mapping[str, Any]:
    data = parse_json(read_text(path, MAX_BYTES), path, "Save it again in Power BI.")
    if not isinstance(data, dict):
        raise HeadwaterError(f"{path}: not laid out as Power BI writes it. Save it again in Power BI.")
    return data


class _Project:
    def __init__(self, input: Input) -> None:
        self._top, self._dialect = Path(input.path), dialect_named(input.dialect)
        self._files = Files(input, Content(SYSTEM, input.name))
        self._content = self._files.content
        self._models: dict[str, Semantics] = {}

    def read(self) -> Facts:
        files = [file for top in self._tops() for file in self._files.below(top, _FILES)]
        for file in files:
            if file.suffix.lower() != ".pbir":
                self._model(model_of(file) if file != self._top else file)
        for file in files:
            if file.name.lower() == "definition.pbir":
                with self._files.reading(file):
                    self._report(file.parent)
        return self._files.facts("no Power BI model or report. Save it as a project (.pbip), and scan that.")

    def _tops(self) -> list[Path]:
        top = self._top
        if top.suffix.lower() == ".pbip":
            paths = (
                mapping(each.get("report")).get("path") for each in mappings(_json(top).get("artifacts"))
            )
            return [top.parent / path for path in paths if isinstance(path, str)]
        return [top.parent if top.suffix.lower() == ".pbism" else top]

    def _name(self, path: Path) -> str:
        if (path / ".platform").is_file():
            with self._files.reading(path / ".platform"):
                if name := mapping(_json(path / ".platform").get("metadata")).get("displayName"):
                    return str(name)
        name = _SUFFIX.sub("", path.name)
        return _SUFFIX.sub("", path.parent.name) if name.lower() in ("model", "definition") else name

    def _model(self, path: Path) -> Semantics:
        if (real := os.path.realpath(path)) not in self._models:
            model, before = Model(self._name(path)), len(self._content.problems)
            for file in self._files.below(path, _FILES):
                with self._files.reading(file):
                    model = self._with_file(model, file)
            if len(self._content.problems) == before:
                for name in (
                    each
                    for each in model.listed
                    if each.lower() not in model.tables and not is_automatic(each)
                ):
                    message = (
                        f'model.tmdl lists the table "{name}", but no file defines it. Restore its file.'
                    )
                    self._content.problems.append(
                        Problem("unreadable_file", None, self._files.shown(path), message)
                    )
            model.is_whole = len(self._content.problems) == before
            names = Names(model, self._content.key(self._files.part(path)))
            self._models[real] = Semantics(self._content, names, Item(key="", kind="semantic_model", name=""))
            self._models[real].add(self._dialect)
        return self._models[real]

    def _with_file(self, model: Model, file: Path) -> Model:
        shown = self._files.shown(file)
        if file.suffix.lower() == ".bim":
            return json_model(model.name, _json(file)["model"], shown)
        # Translations are large, and scripts are drafts that the model does not hold.
        if file.suffix.lower() == ".tmdl" and file.parent.name not in ("cultures", "TMDLScripts"):
            try:
                add_tmdl(model, parse_tmdl(read_text(file, MAX_BYTES)), shown)
            except TmdlError as error:
                raise HeadwaterError(f"{file}:{error.line}: not valid TMDL: {error}. Correct it.") from None
        return model

    def _report(self, folder: Path) -> None:
        files, reference = self._files, mapping(_json(folder / "definition.pbir").get("datasetReference"))
        is_split = (folder / "definition" / "pages").is_dir()
        main = folder / "definition" / "report.json" if is_split else folder / "report.json"
        key = self._content.key(files.part(folder))
        report = Report(
            Item(
                key=key,
                kind="dashboard",
                name=self._name(folder),
                within=files.part(folder.parent),
                file=files.shown(main),
            )
        )
        if is_split:
            self._read_split(report, main.parent)
        else:
            self._read_whole(report, _json(main))
        path = mapping(reference.get("byPath")).get("path")
        target = Path(os.path.normpath(folder / path.replace("\\", "/"))) if isinstance(path, str) else None
        if target and target.is_dir() and not folder.is_relative_to(target):
            return add_report(self._content, report, self._model(target))
        connection = mapping(reference.get("byConnection"))
        said = dict(re.findall(r'([\w ]+)="?([^;"]*)', str(connection.get("connectionString") or "").lower()))
        name = said.get("initial catalog")
        namesakes = [
            each
            for path, each in self._models.items()
            if name in (each.names.model.name.lower(), Path(path).stem.lower())
        ]
        if len(namesakes) == 1:
            message = f'its hosted model is taken to be this input\'s "{namesakes[0].names.model.name}".'
            self._content.problems.append(Problem("linked_by_name", None, files.shown(folder), message))
            return add_report(self._content, report, namesakes[0])
        hosted = said.get("semanticmodelid") or connection.get("pbiModelDatabaseName") or name
        prefix = Content(SYSTEM, SERVICE).key(hosted) if hosted else key
        gap = NotUnderstood(f'there is no folder "{path}"' if path else _HOSTED)
        return add_report(self._content, report, self._supposed(report, prefix), gap)

    def _supposed(self, report: Report, prefix: str) -> Semantics:
        """Return as much of a model as a report shows of it."""
        model = Model(report.item.name, is_whole=False)
        own = {name for measures in report.measures.values() for name in measures}
        for named in report.fields():
            table, name = model.table(named.table), named.name
            if named.kind == "Column":
                table.columns[name.lower()] = Field(name)
            elif named.kind == "Measure" and name.lower() not in own:
                table.measures[name.lower()] = Field(name)
        names, base = Names(model, prefix), Item(key="", kind="semantic_model", name="")
        for table in (each for each in model.tables.values() if each.columns):
            item = Item(key=names.source(table).key or "", kind="semantic_model", name=table.name)
            self._content.add(item, Query(self._dialect))
        for use in names.measures.values():
            self._content.add(
                Item(key=use.source.key or "", kind="metric", name=use.column), Query(self._dialect)
            )
        return Semantics(self._content, names, base)

    def _read_whole(self, report: Report, data: Mapping[str, Any]) -> None:
        file = report.item.file or ""
        report.filters = filters_of(data)
        for extension in mappings(mapping(unpacked(data.get("config"))).get("modelExtensions")):
            _add_measures(report, extension)
        for section in mappings(data.get("sections")):
            with self._content.reading(file):
                page = _page(report, section, str(len(report.pages)))
                for at, container in enumerate(mappings(section.get("visualContainers")), 1):
                    with self._content.reading(f'{file}, visual {at} of "{page.name}"'):
                        visual = read_visual(container)
                        visual.id = visual.id or str(at)
                        page.visuals.append((visual, file))

    def _read_split(self, report: Report, folder: Path) -> None:
        with self._files.reading(file := folder / "report.json"):
            report.filters = filters_of(_json(file))
        if (file := folder / "reportExtensions.json").is_file():
            with self._files.reading(file):
                _add_measures(report, _json(file))
        for file in sorted(folder.glob("pages/*/page.json")):
            with self._files.reading(file):
                page = _page(report, _json(file), file.parent.name)
                for part in sorted(file.parent.glob("visuals/*/visual.json")):
                    with self._files.reading(part):
                        visual = read_visual(_json(part))
                        visual.id = visual.id or part.parent.name
                        page.visuals.append((visual, self._files.shown(part)))


def _page(report: Report, data: Mapping[str, Any], fallback: str) -> Page:
    name = str(data.get("name") or fallback)
    report.pages.append(page := Page(name, str(data.get("displayName") or name), filters_of(data)))
    return page


def _add_measures(report: Report, extension: Mapping[str, Any]) -> None:
    for entity in mappings(extension.get("entities")):
        report.measures.setdefault(str(entity.get("name")), {}).update(json_measures(entity))
