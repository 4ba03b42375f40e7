import json
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coenocount.errors import Refusal
from coenocount.lab.policy import LabPolicy
from coenocount.lab.sample import Dilution
from coenocount.telemetry.record import CountRecord, json_schema
from coenocount.telemetry.topics import Topics
from tests.store.bench import Bench

DOCS = Path(__file__).parents[2] / "docs"
SCHEMA = json.loads((DOCS / "count.schema.json").read_text())


def published(bench):
    records = [json.loads(CountRecord.of(each, "rig-1").payload()) for each in bench.drain()]
    for record in records:
        jsonschema.validate(record, SCHEMA)
    return records


def test_the_documented_schema_is_the_generated_one():
    remedy = "python -m coenocount.telemetry.record > docs/count.schema.json"
    assert json_schema() == SCHEMA, remedy


def test_the_manuals_example_follows_the_schema():
    example = (DOCS / "mqtt.md").read_text().split("```json")[1].split("```")[0]
    jsonschema.validate(json.loads(example), SCHEMA)


def test_a_fit_count_carries_its_figures_and_their_origin(bench):
    bench.prove_model()
    bench.sample(100, dilution=Dilution(1, 1))
    bench.sample(200, after_h=24, dilution=Dilution(1, 1))
    record = published(bench)[-1]
    assert (record["schema"], record["rig"], record["culture"]) == (1, "rig-1", "A")
    assert (record["fit"], record["unfit_reason"], record["status"]) == (True, None, "ok")
    assert record["sampled_at"] == record["analysed_at"] == "2026-03-03T09:00:00Z"
    assert (record["cells"], record["by_class"]["4"], record["dilution"]) == (800, 200, 2)
    assert record["volume_ml"] == pytest.approx(1e-4)
    interval = record["cells_per_ml"]
    assert interval["low"] < interval["value"] == pytest.approx(1.6e7)
    assert interval["high"] > interval["value"]
    assert record["growth"]["doubling_h"] == pytest.approx(24)
    assert (record["review"], record["source"]) == ("finished", "camera")
    assert record["clock_synchronised"] and len(record["model_versions"]) == 1


def test_a_failure_is_not_a_zero(bench):
    bench.store.loadings.record_failure(bench.open(), Refusal("camera", "No frame."), "camera")
    [record] = published(bench)
    assert (record["status"], record["fit"]) == ("failed", False)
    assert record["cells_per_ml"] is record["cells"] is None
    assert record["failure"]["message"] == "No frame."


def test_each_change_is_a_higher_revision_of_one_id(bench):
    sample_id, samples = bench.open(), bench.store.samples
    bench.load(sample_id)
    bench.load(sample_id, finish=True)
    bench.store.reviews.accept(sample_id)
    samples.correct(sample_id, culture="B")
    samples.void(sample_id)
    records = published(bench)
    assert {record["id"] for record in records} == {sample_id}
    assert [record["revision"] for record in records] == [1, 2, 3, 4, 5, 6]
    assert [(r["culture"], r["review"], r["loadings"], r["fit"]) for r in records] == [
        ("A", "open", 1, False),
        ("A", "finished", 2, False),
        ("A", "accepted", 2, True),
        ("A", "void", 0, False),
        ("B", "accepted", 2, True),
        ("B", "void", 0, False),
    ]
    assert (records[-1]["status"], records[-1]["cells_per_ml"]) == ("retracted", None)


@pytest.mark.parametrize("trusted", [False, True])
def test_a_simulated_count_is_fit_only_under_a_setting(tmp_path, trusted):
    bench = Bench(tmp_path, LabPolicy(trust_simulated=trusted))
    with bench.store:
        bench.store.reviews.accept(bench.sample(source="simulator").sample.id)
        record = published(bench)[-1]
    assert (record["source"], record["fit"]) == ("simulator", trusted)
    assert trusted or record["unfit_reason"]["code"] == "simulator"


@settings(derandomize=True, database=None)
@given(st.text(min_size=1, max_size=80))
def test_any_name_is_one_level_of_a_topic_and_can_be_recovered(name):
    topic = Topics("rig-1").count(name)
    _, _, _, level, _ = topic.split("/")
    assert topic.isascii() and not set(topic) & set("+#$ \0")
    assert unquote(level) == name
