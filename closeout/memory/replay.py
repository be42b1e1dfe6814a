"""The experiment: ask memory about each labelled episode, with and without the gate."""

from collections import Counter
from statistics import fmean
from typing import Literal, get_args

from closeout.memory.episodes import PastEpisode, Quality
from closeout.memory.method import Method
from closeout.memory.recommend import Recommendation, Strategy, recommend
from closeout.model.base import Record
from closeout.model.errors import InputError

_TOP = 3


class Measured(Record):
    top3_hit_rate: float
    failed_action_avoidance: float
    quality: dict[str, int]
    top_action_changes: int
    """Against `full_guarded`."""
    suppressions: int
    top_actions: dict[str, str | None]
    """Null where no episode was of a near enough family to vote."""
    queries: dict[str, Recommendation]


class Replay(Record):
    schema_version: Literal[1] = 1
    past_only: bool
    variants: dict[Strategy, Measured]


def replay(
    method: Method, episodes: dict[str, PastEpisode], labels: dict[tuple[str, str], Quality], past_only: bool
) -> Replay:
    def others(query: PastEpisode) -> list[PastEpisode]:
        found = [each for each in episodes.values() if each is not query]
        if found := [each for each in found if each.action_ts < query.action_ts or not past_only]:
            return found
        raise InputError(
            f"there is no {'earlier' if past_only else 'other'} episode to recall for {query.episode_id!r}"
        )

    queries = [episodes[name] for name in dict.fromkeys(query for query, _ in labels)]
    answers = {
        strategy: {query.episode_id: recommend(method, strategy, query, others(query)) for query in queries}
        for strategy in get_args(Strategy)
    }
    worked = {(each.incident_type, each.action.action_class) for each in episodes.values() if method.value(each) > 0}
    baseline = _top_actions(answers["full_guarded"])

    def measure(given: dict[str, Recommendation]) -> Measured:
        tops = _top_actions(given)
        quality = Counter(
            labels.get((query, each.episode_id), "unlabelled")
            for query in given
            for each in given[query].episodes[:_TOP]
        )
        return Measured(
            top3_hit_rate=fmean(
                any((query.incident_type, action) in worked for action in list(given[query.episode_id].actions)[:_TOP])
                for query in queries
            ),
            failed_action_avoidance=fmean(
                method.value(query) >= 0 or tops[query.episode_id] != query.action.action_class for query in queries
            ),
            quality={label: quality[label] for label in (*get_args(Quality), "unlabelled")},
            top_action_changes=sum(tops[query] != baseline[query] for query in tops),
            suppressions=sum(
                each.votes and each.multiplier < 1 for answer in given.values() for each in answer.episodes
            ),
            top_actions=tops,
            queries=given,
        )

    return Replay(past_only=past_only, variants={strategy: measure(given) for strategy, given in answers.items()})


def _top_actions(answers: dict[str, Recommendation]) -> dict[str, str | None]:
    return {query: next(iter(answer.actions), None) for query, answer in answers.items()}
