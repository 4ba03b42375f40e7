"""The entry point. Importing it registers the automation and the leader's parser."""

from pioreactor.background_jobs.leader.mqtt_to_db_streaming import (
    TopicToParserToTable,
    register_source_to_sink,
)

from pioreactor_coenocount import automation, leader  # noqa: F401
from pioreactor_coenocount.reading import counts_topic

register_source_to_sink(TopicToParserToTable(counts_topic("+"), leader.row, "coenocount_counts"))
