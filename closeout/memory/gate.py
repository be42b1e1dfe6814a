"""The context gate: how far a past outcome may count, given what was different then."""

from closeout.memory.episodes import Situation
from closeout.memory.method import Method


def mismatches(method: Method, query: Situation, candidate: Situation) -> dict[str, float]:
    """Each with its penalty."""
    found = {}
    if _is_single_entity(method, candidate) and not _is_single_entity(method, query):
        found["one entity against a whole service"] = method.single_entity.penalty
    for each in method.discriminators:
        if each.query.holds(query) and each.candidate.holds(candidate):
            found[each.name] = each.penalty
    types = {query.change_context.change_type, candidate.change_context.change_type}
    if len(types) > 1 and not types.isdisjoint(method.change_type.causal):
        found["type of change"] = method.change_type.penalty
    return found


def context(method: Method, similarities: dict[str, float], penalties: float) -> float:
    return sum(weight * similarities[name] for name, weight in method.context.items()) - penalties


def multiplier(method: Method, similarities: dict[str, float], penalties: float) -> float:
    fit = context(method, similarities, penalties)
    fitting = (each for each in method.multipliers if fit < each.context_below or penalties >= each.penalties_at_least)
    return next((each.multiplier for each in fitting), 1.0)


def _is_single_entity(method: Method, episode: Situation) -> bool:
    rule, metrics = method.single_entity, episode.symptoms.metrics
    said = any(phrase in episode.topology_context.blast_radius.lower() for phrase in rule.phrases)
    return said or any(name in metrics and metrics[name] >= least for name, least in rule.metrics_at_least.items())
