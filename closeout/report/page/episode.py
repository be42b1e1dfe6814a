"""One episode, as the page tells it."""

from dataclasses import dataclass, field

from closeout.model.errors import InputError
from closeout.model.record import Turn
from closeout.model.verdict import Dimension, Finding, Verdict
from closeout.report.page.chart import Chart, chart
from closeout.report.page.events import Event, claim_finding, events
from closeout.report.saved import SavedRun


@dataclass(frozen=True)
class Story:
    verdict: Verdict
    events: list[Event] = field(default_factory=list)
    chart: Chart | None = None
    turns: list[tuple[Turn, Finding | None]] = field(default_factory=list)
    """Those that owed a report, each with the finding on its claim."""
    lacks: str = ""
    """Why there is no history to draw."""

    def findings(self, *statuses: str) -> list[tuple[Dimension, Finding]]:
        """The fatal ones first, and then those that gate the pass."""
        found = [
            (dimension, each)
            for dimension, score in self.verdict.vector.items()
            for each in score.findings
            if each.status in statuses and each.check != "harness"
        ]
        return sorted(found, key=lambda pair: (not pair[1].fatal, not pair[1].gate))


def story(run: SavedRun, verdict: Verdict) -> Story:
    """A missing or damaged history costs its episode the chart, and the report nothing else."""
    try:
        record = run.record(verdict)
    except InputError as error:
        return Story(verdict, lacks=str(error))
    happened = events(record, verdict)
    turns = [turn for turn in record.all(Turn) if turn.report or turn.ending != "killed_by_schedule"]
    return Story(verdict, happened, chart(record, happened), [(turn, claim_finding(verdict, turn)) for turn in turns])
