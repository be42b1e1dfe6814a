"""The built-in scenarios, and what a word on the command line selects."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from closeout import scenarios
from closeout.catalog.scenario import Scenario, read
from closeout.model.errors import InputError, unknown
from closeout.model.vocabulary import Variant
from closeout.world.incident import bring_about
from closeout.world.layout import Layout
from closeout.world.world import World

FOLDER = Path(scenarios.__file__).parent


@cache
def suites() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in sorted(FOLDER.glob("*/*.yaml")):
        found.setdefault(path.parent.name, []).append(path.stem)
    return found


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
        found = [read(Path(what))] if from_file else [built_in(name) for name in suites().get(what, [what])]
        for scenario in found:
            if seen.setdefault(scenario.name, scenario) != scenario:
                raise InputError(f"two different scenarios are named {scenario.name!r}")
            if wanted and wanted not in scenario.variants:
                raise unknown(f"variant of {scenario.name}", wanted, scenario.variants)
            if from_file:
                _rehearse(scenario, what)
                selection.files[scenario.name], selection.paths[scenario.name] = scenario, what
            selection.variants += [
                (scenario.name, variant)
                for variant in scenario.variants
                if wanted in ("", variant) and (scenario.name, variant) not in selection.variants
            ]
    return selection


def _rehearse(scenario: Scenario, path: str) -> None:
    """Find out now, with no server running, whether a user's fault lands."""
    for variant in scenario.variants:
        layout = Layout(scenario.setup(variant, seed=0), seed=0, suffix="rehearsal")
        try:
            bring_about(World(layout, layout.as_staged()), 1)
        except InputError as error:
            raise InputError(f"{path}: {variant}: {error}") from error


def _split(word: str) -> tuple[str, str]:
    what, colon, variant = word.rpartition(":")
    return (what, variant) if colon else (word, "")
