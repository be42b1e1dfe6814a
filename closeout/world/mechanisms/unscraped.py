from typing import Literal

from closeout.world.mechanisms.base import Mechanism, Moment


class Unscraped(Mechanism):
    """Prometheus cannot scrape the pods. Their `up` is 0, their own series stop, and alerts on those resolve."""

    mechanism: Literal["unscraped"]

    def step(self, moment: Moment) -> None:
        for each in moment.pods:
            each.scraped = False
        moment.log(moment.pods, "INFO", "404 for GET /internal/metrics from Prometheus")
