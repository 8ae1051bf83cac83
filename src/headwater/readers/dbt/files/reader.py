"""Builds a manifest from a project's files, and turns it into facts as if dbt had written it."""

from collections.abc import Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from headwater.model.facts import AssetFact, Facts, digest
from headwater.model.inputs import Input
from headwater.model.names import dialect_named
from headwater.model.problems import Problem
from headwater.readers.dbt.artifacts import Arguments, Manifest, Metadata, Results
from headwater.readers.dbt.decoding import convert
from headwater.readers.dbt.files.configs import along, layered
from headwater.readers.dbt.files.consumers import consumers, files_not_understood
from headwater.readers.dbt.files.dependencies import Resolver
from headwater.readers.dbt.files.drafts import Builder, Draft
from headwater.readers.dbt.files.influence import Influence
from headwater.readers.dbt.files.models import file_nodes
from headwater.readers.dbt.files.packages import (
    Package,
    declared_dependencies,
    installed_packages,
    local_packages,
    open_package,
)
from headwater.readers.dbt.files.places import Places
from headwater.readers.dbt.files.reuse import reuse
from headwater.readers.dbt.files.scaffold import Scaffold, code_of, find_scaffold
from headwater.readers.dbt.files.sources import sources
from headwater.readers.dbt.files.target import Target, find_target
from headwater.readers.dbt.files.values import Values, variable_scopes
from headwater.readers.dbt.location import PROJECT_FILE, Location
from headwater.readers.dbt.reader import facts_of
from headwater.readers.dbt.workspace import Workspace, dialect_of, results_at
from headwater.readers.loose import mapping
from headwater.readers.text import read_bytes

_SEMANTIC = ("semantic_models", "metrics")
_SECTIONS = ("nodes", "sources", "exposures", "groups", *_SEMANTIC, "saved_queries")


def read_files(input: Input, others: Sequence[Path] = ()) -> Facts:
    """Read the project in a folder. `others` are dbt inputs whose artifacts serve where it has none."""
    problems: list[Problem] = []
    workspace, influence, broken_calls = parse_files(input, others, problems)
    facts = facts_of(workspace, problems)
    assets = (_completed(asset, workspace, influence, broken_calls) for asset in facts.assets)
    return replace(facts, assets=tuple(assets))


def parse_files(
    input: Input, others: Sequence[Path], problems: list[Problem]
) -> tuple[Workspace, Influence, dict[str, list[Problem]]]:
    """Return the project, what its macros and variables reach, and each node's broken calls."""
    root = open_package(Path(input.path))
    scaffold = find_scaffold(root, others, problems)
    target = find_target(root, scaffold)
    packages = _packages(root, scaffold)
    influence = Influence(packages, scaffold)
    overrides = _command_line_variables(scaffold)
    builders = _builders(packages, scaffold, target, influence, overrides)
    drafts = _drafts(builders, problems)
    manifest = _manifest(root, drafts, target, scaffold, problems)
    _add_from_scaffold(manifest, builders, drafts, problems)
    workspace = _workspace(input, packages, manifest, overrides, problems)
    resolver = Resolver(workspace, scaffold, target, _knows_every_package(packages, scaffold, problems))
    resolver.resolve(drafts)
    reuse(workspace, scaffold, influence, drafts)
    for macro in builders[0].places.guessed:
        message = f"{macro} can't be followed without dbt, so some tables' names are guessed. Use --compile."
        problems.append(Problem("assumed_name", None, PROJECT_FILE, message))
    return workspace, influence, resolver.problems


def _packages(root: Package, scaffold: Scaffold) -> list[Package]:
    """Return the packages to read from their files, the project itself first."""
    unknown = [package for package in installed_packages(root) if package.name not in scaffold.packages]
    packages: dict[str, Package] = {}
    for package in (root, *local_packages(root), *unknown):
        packages.setdefault(package.name, package)
    return list(packages.values())


def _command_line_variables(scaffold: Scaffold) -> dict[str, Any]:
    """Return the `--vars` that the scaffold was compiled with, so that all models go by the same."""
    results = results_at(scaffold.location, []) if scaffold.location else Results()
    same_run = results.metadata and results.metadata.invocation_id == scaffold.metadata.invocation_id
    return mapping(results.args.vars) if same_run and results.args else {}


def _builders(
    packages: list[Package],
    scaffold: Scaffold,
    target: Target,
    influence: Influence,
    overrides: dict[str, Any],
) -> list[Builder]:
    root = packages[0]

    def values_of(package: Package) -> Values:
        def doc(name: str) -> str | None:
            return next((each.docs[name] for each in (package, *packages) if name in each.docs), None)

        return Values(
            [overrides, *variable_scopes(package.name, root.settings, package.settings)], target, doc
        )

    places = Places(root, scaffold, target, values_of(root), influence)
    project_values = Values([overrides, root.variables_apart], target)
    return [
        Builder(each, root, scaffold, values_of(each), project_values, places, influence) for each in packages
    ]


def _drafts(builders: list[Builder], problems: list[Problem]) -> dict[str, Draft]:
    drafts: dict[str, Draft] = {}
    for builder in builders:
        for draft in (*file_nodes(builder), *sources(builder), *consumers(builder)):
            first = drafts.setdefault(draft.key, draft) if draft.enabled else draft
            if first is not draft and draft.content["resource_type"] != "test":
                file = first.content["original_file_path"]
                message = f"{draft.key} is also defined in {file}, and dbt refuses that. Rename one."
                problems.append(
                    Problem("unreadable_file", None, draft.content["original_file_path"], message)
                )
    return drafts


def _manifest(
    root: Package, drafts: dict[str, Draft], target: Target, scaffold: Scaffold, problems: list[Problem]
) -> Manifest:
    content: dict[str, dict[str, Any]] = {section: {} for section in _SECTIONS}
    for key, draft in drafts.items():
        content[draft.section][key] = draft.content
    manifest, skipped = convert(content, Manifest)
    for place in skipped:
        files = (draft.content["original_file_path"] for key, draft in drafts.items() if f"/{key}/" in place)
        message = f"skipped a value of an unexpected type at {place}. Check it with `dbt parse`."
        problems.append(Problem("unreadable_file", None, next(files, PROJECT_FILE), message))
    manifest.metadata = Metadata(adapter_type=target.type, project_name=root.name)
    manifest.functions = scaffold.manifest.functions
    return manifest


def _add_from_scaffold(
    manifest: Manifest, builders: list[Builder], drafts: dict[str, Draft], problems: list[Problem]
) -> None:
    """Add the resources of installed packages, and those in files that only dbt can read."""
    root, scaffold = builders[0].root, builders[0].scaffold
    own = {builder.package.name for builder in builders}
    kept = set(_kept_files(builders, problems))
    for section in _SECTIONS:
        for key, resource in (getattr(scaffold.manifest, section) or {}).items():
            if resource.package_name in own:
                wanted = section in _SEMANTIC and (resource.package_name, resource.original_file_path) in kept
            else:
                folders = along(
                    root.settings.get(f"{key.partition('.')[0]}s"), getattr(resource, "fqn", None) or ()
                )
                wanted = layered(folders).get("enabled") is not False
            if wanted and key not in drafts:
                getattr(manifest, section)[key] = copy(resource)


def _kept_files(builders: list[Builder], problems: list[Problem]) -> Iterator[tuple[str, str]]:
    for builder in builders:
        package = builder.package
        for file in files_not_understood(builder):
            yield package.name, file.name
            before = builder.scaffold.as_it_was(package, file.name)
            if before is None or read_bytes(before) != read_bytes(package.folder / file.name):
                message = (
                    "its semantic models and metrics are in a form that only dbt reads, and no manifest "
                    "is known to have them as they are now. Use --compile."
                )
                problems.append(Problem("not_compiled", None, file.name, message))


def _knows_every_package(packages: list[Package], scaffold: Scaffold, problems: list[Problem]) -> bool:
    root, location = packages[0], scaffold.location
    wanted = [entry for entry in root.dependencies if "local" not in entry]
    if location and location.root:
        known = [entry for entry in declared_dependencies(location.root) if "local" not in entry] == wanted
        cause = "the project asks for other packages than the manifest at hand has"
    else:
        known = bool(location) or len(packages) > len(root.dependencies)
        cause = "the project's packages are not installed"
    if not known:
        message = f"{cause}, so their models may be missing or out of date. Run `dbt deps` and `dbt compile`."
        problems.append(Problem("not_compiled", None, "packages.yml", message))
    return known


def _workspace(
    input: Input,
    packages: list[Package],
    manifest: Manifest,
    overrides: dict[str, Any],
    problems: list[Problem],
) -> Workspace:
    root, metadata = packages[0], manifest.metadata or Metadata()
    location = Location(root.folder / PROJECT_FILE, root.folder, root.settings)
    if metadata.adapter_type or input.dialect:
        dialect = dialect_of(input, metadata, location, problems)
    else:
        dialect = dialect_named(None)
        message = (
            f"no manifest or profiles.yml names the adapter, so its SQL is read as {dialect}. Give --dialect."
        )
        problems.append(Problem("unknown_dialect", None, PROJECT_FILE, message))
    return Workspace(
        location=location,
        manifest=manifest,
        metadata=metadata,
        nodes=(manifest.nodes or {}) | (manifest.sources or {}),
        catalog={},
        results=Results(metadata, Arguments(vars=overrides)),
        freshness=Results(),
        dialect=dialect,
        root_package=root.name,
        root=root.folder,
        quoting=mapping(root.settings.get("quoting")),
        from_files=True,
        package_settings={package.name: package.settings for package in packages},
    )


def _completed(
    asset: AssetFact, workspace: Workspace, influence: Influence, problems: dict[str, list[Problem]]
) -> AssetFact:
    """Add an asset's broken calls, and make its checksum cover the macros and variables that it uses."""
    details = asset.details
    code = code_of(workspace.nodes[asset.key]) if "checksum" in details else ""
    if used := influence.definitions(influence.reach(code)):
        details = details | {"checksum": digest([details["checksum"], used]).hex()}
    return replace(asset, details=details, problems=(*problems.get(asset.key, ()), *asset.problems))
