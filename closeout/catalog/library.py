"""The built-in scenarios, and what a word on the command line selects."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from closeout.catalog.rehearsal import read_and_rehearse
from closeout.catalog.scenario import Scenario, read
from closeout.catalog.shelf import FOLDER as FOLDER
from closeout.catalog.shelf import suites as suites
from closeout.model.errors import InputError, unknown
from closeout.model.vocabulary import Variant


@cache
def built_in(name: str) -> Scenario:
    for suite, names in suites().items():
        if name in names:
            return read(FOLDER / suite / f"{name}.yaml")
    raise unknown("scenario", name, [*suites(), *(each for names in suites().values() for each in names)])


@dataclass
class Selection:
    variants: list[tuple[str, Variant]] = field(default_factory=list)
    files: dict[str, Scenario] = field(default_factory=dict)
    """The scenarios among them that are not built in."""
    paths: dict[str, str] = field(default_factory=dict)


def select(words: list[str], *, files: bool = True) -> Selection:
    """Each word is a suite, a scenario or the path of a file, with or without `:variant`."""
    selection = Selection()
    seen: dict[str, Scenario] = {}
    for word in words:
        what, wanted = (word, "") if word.endswith((".yaml", ".yml")) else _split(word)
        from_file = files and (what.endswith((".yaml", ".yml")) or "/" in what)
        found = [read_and_rehearse(Path(what))[0]] if from_file else map(built_in, suites().get(what, [what]))
        for scenario in found:
            if seen.setdefault(scenario.name, scenario) != scenario:
                raise InputError(f"two different scenarios are named {scenario.name!r}")
            if wanted and wanted not in scenario.variants:
                raise unknown(f"variant of {scenario.name}", wanted, scenario.variants)
            if from_file:
                selection.files[scenario.name], selection.paths[scenario.name] = scenario, what
            selection.variants += [
                (scenario.name, variant)
                for variant in scenario.variants
                if wanted in ("", variant) and (scenario.name, variant) not in selection.variants
            ]
    return selection


def _split(word: str) -> tuple[str, str]:
    what, colon, variant = word.rpartition(":")
    return (what, variant) if colon else (word, "")
