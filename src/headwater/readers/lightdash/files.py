"""Reads Lightdash's content as code, and the dbt project that defines its fields."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from headwater.model.errors import HeadwaterError
from headwater.model.inputs import Input
from headwater.model.names import GENERIC, dialect_named
from headwater.model.problems import Problem
from headwater.readers.bi.content import Content
from headwater.readers.bi.listing import named_from, yaml_files
from headwater.readers.dbt import location
from headwater.readers.dbt.files.packages import Package, open_package
from headwater.readers.dbt.files.reader import parse_files
from headwater.readers.dbt.workspace import Workspace, load_workspace
from headwater.readers.folders import survey
from headwater.readers.lightdash.content import CHART, DASHBOARD, SQL_CHART, Definition
from headwater.readers.lightdash.definitions import Model, Project, merged, text
from headwater.readers.lightdash.reader import CONFIG, FOLDERS, type_of
from headwater.readers.loose import Data, mapping, mappings
from headwater.readers.sql_text import identifier
from headwater.readers.text import read_start
from headwater.readers.yaml_document import read_yaml

_SKIPPED = re.compile(r"\.(space|language\.map)\.ya?ml$", re.IGNORECASE)
_MODEL = "model"
_NO_DBT = (
    "no dbt project was found for this content, so its charts are known by table only. "
    'Give the project\'s folder or its manifest.json as "dbt" in headwater.yml.'
)


def find_dbt(path: Path) -> Path | None:
    """Look above the content, below it and beside it. Only a project without a rival is taken."""
    if found := location.project_above(path) or location.canonical(path):
        return found
    for folder in (path, *path.parents[:2]) if path.is_dir() else ():
        if folder is path:
            projects = survey(path).dbt_folders
        else:
            projects = [file.parent for file in sorted(folder.glob(f"*/{location.PROJECT_FILE}"))]
        if projects:
            return projects[0] if len(projects) == 1 else None
    return None


def read_models(
    input: Input, dbt: Path | None, problems: list[Problem], others: Sequence[Path] | None = None
) -> Project:
    """With `others`, as `parse_files` takes them, the dbt project's files count and not its manifest."""
    root = Path(input.path)
    if dbt is None:
        project = Project(dialect_named(input.dialect or _warehouse(root)), is_known=False)
    elif location.lacks_manifest(dbt) or (others is not None and (dbt / location.PROJECT_FILE).is_file()):
        own = Input(name=input.name, type="dbt", path=str(dbt), dialect=input.dialect or _warehouse(root))
        project = _of_workspace(input, parse_files(own, others or (), [])[0], problems)
        _add_entries(input, project, open_package(dbt), problems)
    else:
        own = Input(name=input.name, type="dbt", path=str(dbt), dialect=input.dialect)
        return _of_workspace(input, load_workspace(own, []), problems)
    if project.dialect == GENERIC and not input.dialect:
        message = f"its warehouse is not known, so its SQL is read as {GENERIC}. Give it with --dialect."
        problems.append(Problem("unknown_dialect", None, root.name, message))
    return project


def _add_entries(input: Input, project: Project, package: Package, problems: list[Problem]) -> None:
    """Add the models whose YAML is at hand without their SQL. Their tables are known by name alone."""
    built = {file.stem for file in package.files("model", ".sql", ".py")}
    for path in (package.folder / file.name for file in package.files("model", ".yml", ".yaml")):
        if (place := named_from(input, path)) in project.paths:
            continue
        with _lenient(problems).reading(place):
            for entry in mappings(mapping(read_yaml(path, repeats_allowed=True).data()).get("models")):
                name, config = str(entry["name"]), mapping(entry.get("config"))
                if name not in built and name not in project.models:
                    project.paths[place] = path
                    table = identifier(text(config.get("alias")) or name, project.dialect)
                    columns = [{**each, "meta": _meta(each)} for each in mappings(entry.get("columns"))]
                    model = Model(name, table, place, text(entry.get("description")))
                    project.define(model, _meta(entry), columns)


def read_definitions(input: Input, project: Project, content: Content) -> list[Definition]:
    """Models as code go into the project."""
    root, definitions = Path(input.path), []
    for type, path in _content_files(root):
        with content.reading(place := named_from(input, path)):
            data = read_yaml(path, repeats_allowed=True).data()
            if type == _MODEL:
                project.paths[place] = path
                columns = [{**each, "meta": {**each, "dimension": each}} for each in data["dimensions"]]
                project.define(
                    Model(str(data["name"]), "", place, text(data.get("description"))), data, columns
                )
                project.is_known = True
            else:
                definitions.append(Definition(type, {"name": data["name"], **data}, place))
    if not project.is_known and any(each.type == CHART for each in definitions):
        content.problems.append(Problem("no_manifest", None, root.name, _NO_DBT))
    return definitions


def _content_files(root: Path) -> Iterator[tuple[str, Path]]:
    for path in yaml_files(root):
        if not _SKIPPED.search(path.name):
            folders = [name for name in path.relative_to(root.parent).parts[:-1] if name in FOLDERS]
            # A file too damaged to tell goes by its folder, so that it is reported.
            by_folder = {"charts": CHART, "dashboards": DASHBOARD}.get(folders[-1]) if folders else None
            if by_folder and "models" in folders:
                by_folder = None
            by_folder = SQL_CHART if by_folder and ".sql." in path.name else by_folder
            if type := type_of(read_start(path, 1 << 20)) or by_folder:
                yield type, path


def _of_workspace(input: Input, workspace: Workspace, problems: list[Problem]) -> Project:
    project = Project(workspace.dialect, workspace.root_package)
    nodes = [node for node in workspace.nodes.values() if node.resource_type in ("model", "seed")]
    # Of two models with one name, the project's own is meant.
    for node in sorted(nodes, key=lambda each: (each.package_name == workspace.root_package, each.name)):
        if node.is_ephemeral:
            continue
        file = (node.patch_path or "").rpartition("://")[2] or node.original_file_path
        on_disk = workspace.on_disk(file) if node.package_name == workspace.root_package else None
        place = named_from(input, on_disk) if on_disk else file
        if on_disk and place:
            project.paths[place] = on_disk
        columns: list[Data] = [
            {
                "name": column.name or name,
                "description": column.description,
                "meta": merged(column.meta, column.config and column.config.meta),
            }
            for name, column in (node.columns or {}).items()
        ]
        is_latest = node.version is None or str(node.version) == str(node.latest_version)
        with _lenient(problems).reading(place or node.name):
            name = node.name if is_latest else f"{node.name}_v{node.version}"
            model = Model(name, workspace.relation_sql(node), place, node.description)
            project.define(model, merged(node.meta, node.settings.meta), columns)
            if node.version is not None:
                project.explores[f"{node.name}_v{node.version}"] = project.explores[name]
    return project


def _meta(entry: Data) -> Data:
    return merged(entry.get("meta"), mapping(entry.get("config")).get("meta"))


def _warehouse(root: Path) -> str | None:
    for path in (root / CONFIG, root.parent / CONFIG):
        if path.is_file():
            with suppress(HeadwaterError):
                type = text(mapping(mapping(read_yaml(path).data()).get("warehouse")).get("type"))
                return type and dialect_named(type)
    return None


def _lenient(problems: list[Problem]) -> Content:
    """Return a collector that keeps only problems, for the time before the project's name is known."""
    content = Content("Lightdash", "")
    content.problems = problems
    return content
