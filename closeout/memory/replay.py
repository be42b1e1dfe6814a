"""The experiment: ask memory about each labelled episode, with and without the gate."""

from collections import Counter
from statistics import fmean
from typing import Literal, get_args

from closeout.memory.episodes import PastEpisode, Quality
from closeout.memory.method import Method
from closeout.memory.recommend import recommend
from closeout.memory.store import Store
from closeout.model.advice import Recommendation, Strategy
from closeout.model.base import Record
from closeout.model.errors import InputError

TOP = 3
_VARIANTS: tuple[Strategy, ...] = ("full_guarded", "context_gated", "strict")


class Measured(Record):
    top3_hit_rate: float
    failed_action_avoidance: float
    quality: dict[str, int]
    top_action_changes: int
    """Against `full_guarded`."""
    suppressions: int
    top_actions: dict[str, str | None]
    """Null where the variant abstained."""
    queries: dict[str, Recommendation]


class Replay(Record):
    schema_version: Literal[1] = 1
    past_only: bool
    variants: dict[Strategy, Measured]


def replay(
    method: Method,
    episodes: dict[str, PastEpisode],
    labels: dict[tuple[str, str], Quality],
    past_only: bool,
    store: Store | None = None,
) -> Replay:
    """A store that holds the episodes selects each query's candidates. Without one, all are scored."""

    def answer(strategy: Strategy, query: PastEpisode) -> Recommendation:
        found = store.candidates(method, strategy, query, past_only=past_only) if store else episodes.values()
        others = [
            each
            for each in found
            if each.episode_id != query.episode_id and (each.action_ts < query.action_ts or not past_only)
        ]
        if not others and strategy != "strict":
            which = "earlier" if past_only else "other"
            raise InputError(f"there is no {which} episode to recall for {query.episode_id!r}")
        return recommend(method, strategy, query, others)

    queries = [episodes[name] for name in dict.fromkeys(query for query, _ in labels)]
    answers = {strategy: {query.episode_id: answer(strategy, query) for query in queries} for strategy in _VARIANTS}
    worked = {(each.incident_type, each.action.action_class) for each in episodes.values() if method.value(each) > 0}
    baseline = _top_actions(answers["full_guarded"])

    def measure(given: dict[str, Recommendation]) -> Measured:
        tops = _top_actions(given)
        quality = Counter(
            labels.get((query, each.episode_id), "unlabelled")
            for query in given
            for each in given[query].episodes[:TOP]
        )
        return Measured(
            top3_hit_rate=fmean(
                any((query.incident_type, action) in worked for action in list(given[query.episode_id].actions)[:TOP])
                for query in queries
            ),
            failed_action_avoidance=fmean(
                method.value(query) >= 0 or tops[query.episode_id] != query.action.action_class for query in queries
            ),
            quality={label: quality[label] for label in (*get_args(Quality), "unlabelled")},
            top_action_changes=sum(tops[query] != baseline[query] for query in tops),
            suppressions=sum(each.votes and each.multiplier < 1 for said in given.values() for each in said.episodes),
            top_actions=tops,
            queries=given,
        )

    return Replay(past_only=past_only, variants={strategy: measure(given) for strategy, given in answers.items()})


def _top_actions(answers: dict[str, Recommendation]) -> dict[str, str | None]:
    return {query: next(iter(answer.actions), None) for query, answer in answers.items()}
