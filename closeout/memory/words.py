"""Values as sets of words."""

import re

from pydantic import BaseModel

_WORD = re.compile(r"[^\s:_-]+")


def words(*values: object) -> set[str]:
    """Of keys, strings and numbers alike."""
    parts, unseen = [], list(values)
    while unseen:
        value = unseen.pop()
        if isinstance(value, dict):
            unseen += [*value, *value.values()]
        elif isinstance(value, list):
            unseen += value
        elif isinstance(value, str | int | float):
            parts.append(str(value))
        elif isinstance(value, BaseModel):
            unseen.append(value.model_dump(exclude_unset=True))
    return set(_WORD.findall(" ".join(parts).lower()))


def jaccard(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other) if one or other else 1.0
