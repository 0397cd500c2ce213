"""Reaching the cluster, and saying why that failed."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager

from catalog.settings.operations import Kafka
from ragtrail.common.environment import concealed, expand
from ragtrail.common.errors import UnavailableError, UsageError, install_hint

try:
    from confluent_kafka import (
        OFFSET_BEGINNING,
        Consumer,
        KafkaError,
        KafkaException,
        Message,
        Producer,
        TopicPartition,
    )
except ImportError:
    raise UsageError(f"The `kafka` settings need the `kafka` extra: {install_hint('kafka')}.") from None

__all__ = ["Cluster", "Consumer", "KafkaException", "Message", "Producer"]

# librdkafka logs each attempt to connect. Its errors reach us anyway, and are reported once.
_SILENT = logging.Logger("librdkafka", logging.CRITICAL + 1)


class Cluster:
    def __init__(self, settings: Kafka) -> None:
        self.settings, self.seconds = settings, settings.timeout.total_seconds()
        self._cause: KafkaError | None = None
        self.seems_down = False  # a consumer goes on polling without a word

    @contextmanager
    def producer(self) -> Iterator[Producer]:
        """It keeps the order also when it tries again, and gives up rather than leave a gap."""
        options = {"enable.idempotence": True, "enable.gapless.guarantee": True, "acks": "all"}
        with self._reporting():
            producer = Producer(self._options(options | {"message.timeout.ms": round(self.seconds * 1000)}))
            try:
                yield producer
            finally:
                producer.purge()
                producer.poll(0)

    @contextmanager
    def consumer(self, name: str, more: Mapping[str, object]) -> Iterator[Consumer]:
        """`name` is the knowledge base's, which gives the group unless the settings do."""
        group = self.settings.group or f"ragtrail-{name}"
        options = {"group.id": group, "enable.auto.commit": False, "auto.offset.reset": "earliest", **more}
        with self._reporting(), closing(Consumer(self._options(options))) as consumer:
            yield consumer

    def identify(self, client: Producer | Consumer, topic: str) -> str:
        """The cluster's id, once it is known to answer and to have the topic."""
        try:
            described = client.list_topics(topic, timeout=self.seconds)
        except KafkaException:
            client.poll(0)  # which hands us the cause
            raise
        if error := described.topics[topic].error:
            raise KafkaException(error)
        self._cause, self.seems_down = None, False
        return str(described.cluster_id)

    def read_to_the_end(self, consumer: Consumer, topic: str, partition: int) -> Iterator[bytes]:
        """For a consumer with `enable.partition.eof`. It joins no group, and commits nothing."""
        consumer.assign([TopicPartition(topic, partition, OFFSET_BEGINNING)])
        while (message := consumer.poll(self.seconds)) is not None:
            if (error := message.error()) and error.code() == KafkaError._PARTITION_EOF:
                return
            if error:
                raise KafkaException(error)
            yield message.value() or b""
        raise KafkaException(KafkaError(KafkaError._TIMED_OUT))

    def _options(self, own: Mapping[str, object]) -> dict[str, object]:
        given = {name: expand(each) for name, each in self.settings.options.items()}
        brokers = ",".join(map(expand, self.settings.brokers))
        common = {"bootstrap.servers": brokers, "logger": _SILENT, "error_cb": self._note, "enable.metrics.push": False}
        return {"client.id": "ragtrail", **given, **common, **own}

    def _note(self, error: KafkaError) -> None:
        if error.code() == KafkaError._ALL_BROKERS_DOWN:
            self.seems_down = True
        else:
            self._cause = error

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except KafkaException as failure:
            error = failure.args[0]
            is_vague = error.code() in {KafkaError._TRANSPORT, KafkaError._TIMED_OUT, KafkaError._MSG_TIMED_OUT}
            cause = ((is_vague and self._cause) or error).str().split(" (after ")[0]
            kind = UsageError if error.code() == KafkaError._INVALID_ARG else UnavailableError
            said = concealed(cause, self.settings.model_dump_json(include={"options"}))
            raise kind(f"Kafka cannot be used ({said}); check the cluster, and `kafka` in the settings.") from None
