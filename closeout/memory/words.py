"""Values as sets of words."""

from pydantic import BaseModel


def words(*values: object) -> set[str]:
    """Of keys, strings and numbers alike, split at white space, `:`, `_` and `-`."""
    parts: list[str] = []
    unseen = [each.model_dump(exclude_unset=True) if isinstance(each, BaseModel) else each for each in values]
    for value in unseen:
        if type(value) is dict:
            parts += value
            unseen += value.values()
        elif type(value) is list:
            unseen += value
        elif value is not None:
            parts.append(str(value))
    return set(" ".join(parts).lower().replace(":", " ").replace("_", " ").replace("-", " ").split())


def jaccard(one: set[str], other: set[str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if one or other else 1.0
