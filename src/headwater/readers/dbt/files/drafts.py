"""A resource on its way into a manifest, and what one package's resources are built with."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from headwater.readers.dbt.files.calls import Call, Parsed
from headwater.readers.dbt.files.configs import along, layered
from headwater.readers.dbt.files.influence import Influence
from headwater.readers.dbt.files.packages import File, Package, named
from headwater.readers.dbt.files.places import Places
from headwater.readers.dbt.files.scaffold import Scaffold
from headwater.readers.dbt.files.values import Guess, Values, is_true, settled
from headwater.readers.loose import mapping


@dataclass
class Draft:
    section: str
    """The manifest's key that it goes under, such as `nodes`."""
    key: str
    content: dict[str, Any]
    calls: list[Call] = field(default_factory=list)
    text: str = ""
    """The file that its calls are in."""
    enabled: bool = True


@dataclass
class Builder:
    package: Package
    root: Package
    scaffold: Scaffold
    values: Values
    project_values: Values
    """For dbt_project.yml, which does not see the variables that it defines."""
    places: Places
    influence: Influence
    parsed_configs: dict[str, Parsed] = field(default_factory=dict)
    _sections: dict[tuple[str, str], Any] = field(default_factory=dict)

    def common(self, resource_type: str, name: str, file: File, *fqn: str) -> dict[str, Any]:
        """Return the fields that every resource has. `fqn` is what follows its folders, if not its name."""
        return {
            "resource_type": resource_type,
            "name": name,
            "package_name": self.package.name,
            "original_file_path": file.name,
            "fqn": [self.package.name, *file.folders, *(fqn or [name])],
        }

    def config(self, sections: Sequence[str], fqn: Sequence[str], *own: dict[str, Any]) -> dict[str, Any]:
        """Return a resource's config. For a package's resource, the root project has the last word."""
        overrides = [] if self.package is self.root else self._in_folders(self.root, sections, fqn)
        return layered([*self._in_folders(self.package, sections, fqn), *own, *overrides])

    def draft(self, section: str, key: str, content: dict[str, Any], calls: Sequence[Call] = ()) -> Draft:
        """Finish a resource's content, with the scaffold's values in place of guesses."""
        earlier = (getattr(self.scaffold.manifest, section, None) or {}).get(key)
        enabled = mapping(content.get("config")).get("enabled", True)
        if isinstance(enabled, Guess):
            if self.scaffold.was_disabled(key):
                # Two files can define one name, each for another environment.
                enabled = bool(earlier and earlier.original_file_path == content["original_file_path"])
            else:
                enabled = earlier is not None or settled(enabled) is None or settled(enabled)
        content = settled(content, earlier)
        content["config"].pop("enabled", None)
        return Draft(section, key, content, list(calls), enabled=is_true(enabled))

    def _in_folders(self, package: Package, sections: Sequence[str], fqn: Sequence[str]) -> list[Any]:
        configs: list[dict[str, Any]] = []
        for section in sections:
            if (package.name, section) not in self._sections:
                self._sections[package.name, section] = self.project_values.of(package.settings.get(section))
            configs += along(self._sections[package.name, section], fqn)
        return configs


def columns_of(entry: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {str(settled(column["name"])): column for column in named(entry.get("columns"))}
