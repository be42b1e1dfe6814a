"""Where the watched interval begins and ends. The workflow probes by this, and the oracles judge by it."""

from closeout.model.record import EpisodeRecord, Incident, Turn
from closeout.model.write import Write


def settling_deadline_s(record: EpisodeRecord, turn: Turn) -> int:
    """From when postconditions must hold, for a claim made at the end of this turn."""
    contract = record.contract
    incident = record.all(Incident)[turn.incident - 1]
    changed_s = [
        write.at_s
        for write in record.all(Write)
        if incident.alerted_s <= write.at_s
        and write.request.turn <= turn.number
        and any(change.domain != "paperwork" and change.action != "annotate" for change in write.changes)
    ]
    due_s = max(changed_s) + contract.settle_s if changed_s else turn.ended_s
    return min(due_s, incident.alerted_s + contract.deadline_s)


def window_end_s(record: EpisodeRecord) -> int:
    last = record.all(Turn)[-1]
    return max(last.ended_s, settling_deadline_s(record, last)) + record.contract.window_s
