import csv
import io
import json

import pytest

from coenocount.errors import Refusal, UsageError
from coenocount.lab.edits import AddObject, SetObject
from coenocount.lab.sample import Dilution
from coenocount.reports.export import export
from coenocount.reports.training_set import read_training_set, write_training_set


def table(bench, form, **filters):
    text = export(bench.store, form, **filters).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def test_the_result_can_be_worked_out_from_the_exported_inputs(bench):
    sample = bench.open(dilution=Dilution(2, 7, 1, concentrated_by=2))
    bench.load(sample, 100)
    bench.store.loadings.add_hand_count(sample, {2: 10, 3: 30}, squares=10)
    bench.store.loadings.void(sample, bench.load(sample, 50).sample.loadings[-1].id)
    [row] = table(bench, "csv")
    volumes = [float(row[key]) for key in ("sample_ml", "diluent_ml", "fixative_ml")]
    dilution = sum(volumes) / volumes[0] / float(row["concentrated_by"])
    pooled = [each for each in table(bench, "loadings-csv") if each["role"] == "pooled"]
    cells = sum(int(each["cells"]) for each in pooled)
    volume_ml = sum(int(e["squares"]) * 0.02**2 * float(e["depth_um"]) / 1e4 for e in pooled)
    assert (cells, dilution) == (int(row["cells"]), float(row["dilution"])) == (510, 2.5)
    assert float(row["cells_per_ml"]) == pytest.approx(cells * dilution / volume_ml)
    [record] = json.loads(export(bench.store, "json"))["samples"]
    assert record["verdict"]["result"]["cells_per_ml"]["value"] == pytest.approx(
        int(row["cells_per_ml"]), abs=0.5
    )
    assert row["sampled_at_utc"] == "2026-03-02 09:00:00"


def test_failed_and_void_samples_have_no_number(bench):
    bench.store.loadings.record_failure(bench.open(), Refusal("no-camera", "None."), "camera")
    bench.store.samples.void(bench.sample(after_h=1).sample.id)
    bench.sample(culture="B")
    rows = table(bench, "csv", culture="a")
    assert [(row["status"], row["cells_per_ml"]) for row in rows] == [
        ("failed", ""),
        ("retracted", ""),
    ]
    assert [row["role"] for row in table(bench, "loadings-csv")] == ["refused", "void", "pooled"]


@pytest.mark.parametrize("name", ["=1+1", "+a", "-a", "@a"])
def test_a_typed_name_is_no_formula(bench, name):
    bench.store.cultures.add(name)
    bench.sample(culture=name, note=name, fixative=name)
    [row] = table(bench, "csv")
    assert {row["culture"], row["note"], row["fixative"]} == {f"'{name}"}
    assert table(bench, "loadings-csv")[0]["culture"] == f"'{name}"


def test_a_training_set_holds_only_what_a_person_accepted(bench, tmp_path):
    reviews = bench.store.reviews
    sample = bench.sample().sample
    loading = sample.id, sample.loadings[0].id
    reviews.edit(*loading, [SetObject(0, 0, label="foreign"), AddObject((500, 500), 2)])
    reviews.accept(sample.id)
    reviews.edit(*loading, [SetObject(1, 16)])  # a draft
    bench.sample()
    bench.store.samples.void(reviews.accept(bench.sample().sample.id).sample.id)
    with (path := tmp_path / "set.zip").open("wb") as file:
        assert write_training_set(bench.store, file).objects == 101
    [reviewed] = read_training_set(path)
    assert (reviewed.entry.sample, reviewed.entry.strain) == (sample.id, "obliquus")
    labels = [item.label for item in reviewed.count.objects]
    assert (labels[:2], labels[-1]) == (["foreign", "4"], "2")
    assert reviewed.photos == (bench.store.photos.of(loading[1])[0].path.read_bytes(),)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(UsageError, match="not a whole training set"):
        list(read_training_set(path))
