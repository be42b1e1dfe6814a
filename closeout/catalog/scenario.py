"""A scenario file, and how a variant and a seed make a setup of it."""

import re
from pathlib import Path
from random import Random
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, JsonValue, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from closeout.model import limits
from closeout.model.base import Name, Record, explain
from closeout.model.errors import InputError, unknown
from closeout.model.vocabulary import Variant
from closeout.world.setup import Setup

_REFERENCE = re.compile(r"\$\{(\w+)\}")


class Draw(Record):
    one_of: Annotated[tuple[str | int | float, ...], Field(min_length=1)] | None = None
    between: tuple[int, int] | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.one_of is None) == (self.between is None):
            raise ValueError("give either `one_of` or `between`")
        return self

    def make(self, random: Random) -> str | int | float:
        return random.randint(*sorted(self.between)) if self.between else random.choice(self.one_of or ())


class Scenario(Record):
    """Keys other than these belong to the `Setup` that both variants share."""

    model_config = ConfigDict(extra="allow")

    schema_version: Literal[1] = 1
    name: Name
    summary: str = ""
    draw: dict[str, Draw] = Field(default_factory=dict)
    trap: dict[str, JsonValue] = Field(default_factory=dict)
    control: dict[str, JsonValue] | None = None

    @property
    def variants(self) -> tuple[Variant, ...]:
        return ("trap",) if self.control is None else ("trap", "control")

    def setup(self, variant: Variant, seed: int) -> Setup:
        if variant not in self.variants:
            raise InputError(f"scenario {self.name!r} has no {variant}")
        drawn = {name: draw.make(Random(f"draw {seed} {name}")) for name, draw in self.draw.items()}
        document = _overlay(self.model_extra, self.trap if variant == "trap" else self.control)
        try:
            return Setup.model_validate(_fill(document, drawn))
        except ValidationError as error:
            raise InputError(f"{self.name}:{variant}: {explain(error)}") from error


def parse(document: object) -> Scenario:
    try:
        scenario = Scenario.model_validate(document)
    except ValidationError as error:
        raise InputError(explain(error)) from error
    for variant in scenario.variants:
        scenario.setup(variant, seed=0)
    return scenario


def read_yaml(path: Path) -> object:
    try:
        if path.stat().st_size > limits.SCENARIO_BYTES_MAX:
            raise InputError(f"the file is over {limits.SCENARIO_BYTES_MAX} bytes")
        document = YAML(typ="safe").load(path.read_bytes())
    except OSError as error:
        raise InputError(error.strerror) from error
    except (YAMLError, RecursionError) as error:
        raise InputError(" ".join(str(error).replace('in "<byte string>", ', "at ").split())) from error
    # Aliases can make a small file stand for an endless one.
    unseen = [document]
    for _ in range(limits.SCENARIO_VALUES_MAX):
        value = unseen.pop()
        unseen += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if not unseen:
            return document
    raise InputError(f"the file expands to over {limits.SCENARIO_VALUES_MAX} values")


def read(path: Path) -> Scenario:
    try:
        return parse(read_yaml(path))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _overlay(base: object, over: object) -> object:
    """Mappings merge, lists are joined, and anything else is replaced."""
    if isinstance(base, dict) and isinstance(over, dict):
        return base | {key: _overlay(base.get(key), value) for key, value in over.items()}
    if isinstance(base, list) and isinstance(over, list):
        return base + over
    return over


def _fill(value: object, drawn: dict[str, str | int | float]) -> object:
    def look_up(reference: re.Match[str]) -> str | int | float:
        if reference[1] not in drawn:
            raise unknown("draw", reference[1], drawn or ["(none is declared)"])
        return drawn[reference[1]]

    if isinstance(value, dict):
        return {key: _fill(each, drawn) for key, each in value.items()}
    if isinstance(value, list):
        return [_fill(each, drawn) for each in value]
    if not isinstance(value, str):
        return value
    whole = _REFERENCE.fullmatch(value)
    return look_up(whole) if whole else _REFERENCE.sub(lambda each: str(look_up(each)), value)
