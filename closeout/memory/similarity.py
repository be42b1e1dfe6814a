"""How alike two incidents are, in five respects, each from 0 to 1."""

import re
from statistics import fmean

from pydantic import BaseModel

from closeout.memory.episodes import ChangeContext, PastEpisode
from closeout.memory.method import Method


def words(*values: object) -> set[str]:
    """Of keys, strings and numbers alike."""
    found: set[str] = set()
    for value in values:
        if isinstance(value, BaseModel):
            found |= words(value.model_dump(exclude_unset=True))
        elif isinstance(value, dict):
            found |= words(*value, *value.values())
        elif isinstance(value, list):
            found |= words(*value)
        elif value is not None:
            found.update(re.findall(r"[^\s:_-]+", str(value).lower()))
    return found


def jaccard(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other) if one or other else 1.0


def similarities(method: Method, query: PastEpisode, candidate: PastEpisode) -> dict[str, float]:
    def place(episode: PastEpisode) -> set[str]:
        return words(episode.entity_refs, episode.topology_context) | {episode.service}

    # Only the past episode has an ending to tell of.
    told = words(
        candidate.symptoms, candidate.candidate_root_causes, candidate.reflection, candidate.human_outcome_label
    )
    return {
        "symptom": jaccard(words(query.symptoms), words(candidate.symptoms)),
        "temporal": _temporal(query.symptoms.metrics, candidate.symptoms.metrics),
        "topology": jaccard(place(query), place(candidate)),
        "change": _change(method, query.change_context, candidate.change_context),
        "text": jaccard(words(query.symptoms, query.candidate_root_causes), told),
    }


def _temporal(one: dict[str, int | float], other: dict[str, int | float]) -> float:
    shared = [(one[name], other[name]) for name in one if name in other]
    closeness = [max(0, 1 - abs(a - b) / max(abs(a), abs(b), 1)) for a, b in shared]
    return (jaccard(set(one), set(other)) + fmean(closeness or [0])) / 2


def _change(method: Method, one: ChangeContext, other: ChangeContext) -> float:
    ids = [(one.deploy_id, other.deploy_id), (one.config_id, other.config_id), (one.flag_id, other.flag_id)]
    by_ids = sum(method.change["same_id" if a == b else "other_id"] for a, b in ids if a and b)
    return min(1, by_ids + method.change["same_type"] * (one.change_type == other.change_type))
