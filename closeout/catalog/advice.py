"""Turns what pydantic says of a document into mistakes that an author can act on."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from closeout.catalog.mistakes import Mistake, Trail, choose, nearest
from closeout.catalog.shape import Shape
from closeout.model import limits
from closeout.model.base import spell

_NAME = "use up to 40 lower-case letters, digits and hyphens, starting with a letter"
_SETTING = "use letters, digits, `_`, `.` and `-`"
_SHOWN_CHARS = 60


def mistakes_in(model: type[BaseModel], data: object) -> Iterator[Mistake]:
    try:
        model.model_validate(data)
        return
    except ValidationError as error:
        found = [(each, *_follow(Shape.of(model), data, each["loc"])) for each in error.errors()[: limits.MISTAKES_MAX]]
        if error.error_count() > limits.MISTAKES_MAX:
            yield Mistake((), f"there are over {limits.MISTAKES_MAX} mistakes", "mend these, and check again")
    misspelt = {
        (*trail[:-1], nearest(trail[-1], holder.keys))
        for each, trail, holder, _ in found
        if each["type"] == "extra_forbidden"
    }
    for each, trail, holder, shape in found:
        # A list is also too short, as pydantic counts, once its faulty items are left out.
        is_echo = each["type"] == "too_short" and len(each["input"]) >= each["ctx"]["min_length"]
        if not is_echo and not (each["type"] == "missing" and trail in misspelt):
            yield _mistake(each, trail, holder, shape)


def _follow(shape: Shape, value: Any, location: Trail) -> tuple[Trail, Shape, Shape]:
    """A location without pydantic's own additions, the shape of what holds it, and its own."""
    trail: Trail = ()
    holder = shape
    for step in location:
        if shape.tag:
            shape = shape.narrowed(value)
        elif step != "[key]" and shape.schema.get("type") in ("object", "array"):
            trail, holder, shape = (*trail, step), shape, shape.at(step)
            value = dict(enumerate(value) if isinstance(value, list) else value or {}).get(step)
    return trail, holder, shape


def _mistake(error: ErrorDetails, trail: Trail, holder: Shape, shape: Shape) -> Mistake:
    given, context = error["input"], error.get("ctx", {})
    match error["type"]:
        case "extra_forbidden":
            return Mistake(trail, "unknown key", choose(trail[-1], holder.keys))
        case "missing":
            about = shape.schema.get("description", "")
            return Mistake(trail, "this is missing", f"add it, as {shape.spell()}. {about}".strip())
        case "union_tag_not_found":
            return Mistake(trail, f"`{shape.tag}` is missing", f"add it, and {choose('', shape.kinds)}")
        case "union_tag_invalid":
            problem = f"unknown {shape.tag} {_shown(context['tag'])}"
            return Mistake((*trail, str(shape.tag)), problem, choose(context["tag"], shape.kinds))
        case "literal_error":
            suggestion = "remove the quotes" if given in shape.words else choose(given, shape.words)
            return Mistake(trail, f"{_shown(given)} is not allowed here", suggestion)
        case "string_pattern_mismatch":
            return Mistake(
                trail, f"{_shown(given)} is not a valid name", _SETTING if "_" in context["pattern"] else _NAME
            )
        case "value_error":
            problem, _, suggestion = str(context["error"]).rpartition("; ")
            return Mistake(trail, problem, suggestion)
        case "too_short":
            return Mistake(trail, "there are too few", f"give at least {context['min_length']}")
        case "too_long" | "string_too_long":
            return Mistake(trail, "this is too long", f"keep its length to {context['max_length']}")
        case "less_than_equal" if "duration" in shape.schema:
            suggestion = f"the most is {spell(context['le'])}, or {context['le']} seconds"
            return Mistake(trail, f"{_shown(given)} is too long", suggestion)
        case "greater_than" | "greater_than_equal" if "duration" in shape.schema:
            return Mistake(trail, f"{_shown(given)} is too short", "give a duration above zero")
    return Mistake(trail, f"{_shown(given)} does not fit here", _how_to_write(given, shape))


def _how_to_write(given: object, shape: Shape) -> str:
    if given is None:
        return f"write {shape.spell()}, or remove the key"
    if "duration" in shape.schema:
        return "write a duration, like 300, 45s, 5m or 1h30m"
    if shape.schema.get("type") == "string":
        return "write text, and put quotes around it"
    if shape.schema.get("type") == "array":
        return "write a list: [a, b], or one item on each line after `- `"
    return f"write {shape.spell()}" + (", such as 0.25 for 25%" if shape.schema.get("maximum") == 1 else "")


def _shown(value: object) -> str:
    kinds = {type(None): "an empty value", dict: "a mapping", list: "a list", bool: str(value).lower()}
    text = kinds.get(type(value), repr(value))
    return text if len(text) <= _SHOWN_CHARS else f"{text[:_SHOWN_CHARS]}..."
