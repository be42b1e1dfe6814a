"""What another actor does to the cluster. The world only asks for it: the lab makes the write."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Act:
    """It says what a workload is to be, so making it again changes nothing."""

    actor: str
    note: str
    image: str | None = None
    replicas: int | None = None
    settings: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Due:
    """An act that the world is waiting for."""

    act: Act
    workload: str
    at_s: int
