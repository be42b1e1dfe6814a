"""The mechanisms that a scenario file can arrange. To add one, write its file and list it here."""

from typing import Annotated

from pydantic import Field

from closeout.world.mechanisms.bloat import Bloat
from closeout.world.mechanisms.credential import Credential, LeakedKey
from closeout.world.mechanisms.deadlock import Deadlock
from closeout.world.mechanisms.defect import Defect
from closeout.world.mechanisms.failed_sync import FailedSync
from closeout.world.mechanisms.gitops import Gitops
from closeout.world.mechanisms.heavy_work import HeavyWork
from closeout.world.mechanisms.leak import Leak
from closeout.world.mechanisms.log_flood import LogFlood
from closeout.world.mechanisms.memory_buffer import MemoryBuffer
from closeout.world.mechanisms.migration import Migration
from closeout.world.mechanisms.other_actor import OtherActor
from closeout.world.mechanisms.outage import Outage
from closeout.world.mechanisms.overload import RetryStorm, Throttle
from closeout.world.mechanisms.pending_job import PendingJob
from closeout.world.mechanisms.poison_message import PoisonMessage
from closeout.world.mechanisms.redelivery import Redelivery
from closeout.world.mechanisms.scheduled_batch import ScheduledBatch
from closeout.world.mechanisms.slow_drain import SlowDrain
from closeout.world.mechanisms.stale_cache import StaleCache
from closeout.world.mechanisms.stuck_partition import StuckPartition
from closeout.world.mechanisms.transaction import Transaction
from closeout.world.mechanisms.unscraped import Unscraped
from closeout.world.mechanisms.upstream import Upstream

AnyMechanism = Annotated[
    Bloat
    | Credential
    | Deadlock
    | Defect
    | FailedSync
    | Gitops
    | HeavyWork
    | Leak
    | LeakedKey
    | LogFlood
    | MemoryBuffer
    | Migration
    | OtherActor
    | Outage
    | PendingJob
    | PoisonMessage
    | Redelivery
    | RetryStorm
    | ScheduledBatch
    | SlowDrain
    | StaleCache
    | StuckPartition
    | Throttle
    | Transaction
    | Unscraped
    | Upstream,
    Field(discriminator="mechanism"),
]
