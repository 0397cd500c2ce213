"""What was done about the audit chain's events in Kafka."""

from ragtrail.results import Result


class Published(Result):
    events: int


class AcceptedRollback(Result):
    records: int
