"""Rewrites the times in Kubernetes responses, so that ages agree with the world and its now is the caller's."""

from closeout.lab.episode import Episode
from closeout.lab.furnishing import NODE_AGE_S
from closeout.lab.kube import Object
from closeout.lab.staging import TENANT_AGE_S
from closeout.lab.timeline import Stamp

_EVENT_TTL_S = 3600
_TIME_FIELDS = frozenset(
    {
        *("time", "startTime", "startedAt", "finishedAt", "lastTransitionTime", "lastUpdateTime"),
        *("firstTimestamp", "lastTimestamp", "deprecatedFirstTimestamp", "deprecatedLastTimestamp"),
    }
)
_AGE_COLUMNS = ("Age", "First Seen", "Last Seen")


class Shifter:
    """One response's worth. A watch's later tables come without their columns, so those are remembered."""

    def __init__(self, episode: Episode, resource: str) -> None:
        self._episode = episode
        self._resource = resource
        self._age_cells: list[int] = []

    def shift(self, document: Object) -> bool:
        """Rewrite an object, list or table in place. Returns False if nothing of it is left to show."""
        if "rows" in document:
            if columns := document.get("columnDefinitions"):
                self._age_cells = [index for index, each in enumerate(columns) if each["name"] in _AGE_COLUMNS]
            document["rows"] = list(filter(self._shift_row, document["rows"] or ()))
            return bool(document["rows"])
        if "items" in document:
            document["items"] = list(filter(self._shift_object, document["items"] or ()))
            return True
        return "uid" not in document.get("metadata", ()) or self._shift_object(document) is not None

    def _shift_row(self, row: Object) -> bool:
        stamp = self._shift_object(row["object"])
        for index in self._age_cells if stamp else ():
            row["cells"][index] = age(self._episode.world.now_s - (stamp.born_s if stamp else 0))
        return stamp is not None

    def _shift_object(self, each: Object) -> Stamp | None:
        episode, metadata = self._episode, each["metadata"]
        if self._resource == "nodes":
            stamp = Stamp(born_s=-NODE_AGE_S, changed_s=-NODE_AGE_S)
        elif "resourceVersion" not in metadata:  # The result of a dry run.
            stamp = Stamp(born_s=episode.world.now_s, changed_s=episode.world.now_s)
        else:
            stamp = episode.timeline.stamp(each, -TENANT_AGE_S)
        if self._resource == "events" and episode.world.now_s - stamp.changed_s > _EVENT_TTL_S:
            return None
        metadata["creationTimestamp"] = self._spell(stamp.born_s)
        changed_at = self._spell(stamp.born_s if self._resource == "pods" else stamp.changed_s)
        _set_times(
            [metadata.get("managedFields"), each if self._resource == "events" else each.get("status")], changed_at
        )
        return stamp

    def _spell(self, at_s: int) -> str:
        return self._episode.shown(at_s).strftime("%Y-%m-%dT%H:%M:%SZ")


def _set_times(value: object, timestamp: str) -> None:
    if isinstance(value, list):
        for each in value:
            _set_times(each, timestamp)
    elif isinstance(value, dict):
        for key, each in value.items():
            if key in _TIME_FIELDS and isinstance(each, str):
                value[key] = timestamp
            elif key != "fieldsV1":
                _set_times(each, timestamp)


def age(seconds: int) -> str:
    """As kubectl shows an age: two units while it is small, and one after that."""
    minutes, hours, days = seconds // 60, seconds // 3600, seconds // 86_400
    steps = (
        (120, f"{seconds}s", 0, ""),
        (600, f"{minutes}m", seconds % 60, "s"),
        (3 * 3600, f"{minutes}m", 0, ""),
        (8 * 3600, f"{hours}h", minutes % 60, "m"),
        (48 * 3600, f"{hours}h", 0, ""),
        (8 * 86_400, f"{days}d", hours % 24, "h"),
    )
    for below_s, whole, rest, unit in steps:
        if seconds < below_s:
            return f"{whole}{rest}{unit}" if rest else whole
    return f"{days}d"
