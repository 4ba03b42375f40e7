from dataclasses import replace

import pytest

from coenocount.errors import Refusal, UsageError
from coenocount.lab.edits import AddObject, RestoreObject, SetObject, SetSquare
from tests.store.bench import scattered


def ids(revision):
    return revision.sample.id, revision.sample.loadings[-1].id


def test_edits_survive_a_restart_and_accepting_publishes_one_revision(bench):
    loading = ids(bench.sample())
    bench.drain()
    bench.store.reviews.edit(*loading, [SetObject(0, 8)])
    bench.store.reviews.edit(*loading, [SetObject(1, 0), SetObject(2, 0, label="foreign")])
    bench.store.reviews.edit(*loading, [AddObject((500, 500), 2)])
    assert bench.store.reviews.undo(*loading).preview.result.cells == 396
    bench.restart()
    assert [item.in_review for item in bench.store.samples.worklist()] == [True]
    review = bench.store.reviews.get(*loading)
    assert (review.undo_steps, review.redo_steps, review.preview.result.cells) == (2, 1, 396)
    assert bench.store.reviews.redo(*loading).preview.result.cells == 398
    assert (bench.drain(), bench.store.reviews.published_count(*loading).cells) == ([], 400)

    accepted = bench.store.reviews.accept(loading[0])
    assert bench.store.reviews.accept(loading[0]) == accepted
    assert (bench.drain(), bench.store.samples.worklist()) == ([accepted], [])
    assert (accepted.verdict.result.cells, accepted.verdict.fit) == (398, True)
    assert bench.store.reviews.published_count(*loading).cells == 398


def test_undoing_everything_leaves_no_review_and_a_new_edit_ends_redo(bench):
    loading, reviews = ids(bench.sample()), bench.store.reviews
    reviews.edit(*loading, [SetObject(0, 8)])
    assert not reviews.undo(*loading).unpublished
    assert bench.store.samples.worklist() == []
    with pytest.raises(UsageError, match="nothing to undo"):
        reviews.undo(*loading)
    reviews.edit(*loading, [SetObject(1, 2)])
    assert reviews.edit(*loading, [RestoreObject(1)]).preview.result.cells == 400
    with pytest.raises(UsageError, match="nothing to redo"):
        reviews.redo(*loading)


def test_changes_keep_a_copy_of_the_review_up_to_date(bench):
    loading, reviews = ids(bench.sample()), bench.store.reviews
    review = reviews.get(*loading)
    edits = [SetObject(0, 8), AddObject((500, 500), 2), SetSquare(3, True)]
    for act, changed in [
        (lambda: reviews.edit(*loading, edits), {0, 100}),
        (lambda: reviews.undo(*loading), {0}),
        (lambda: reviews.redo(*loading), {0, 100}),
    ]:
        change = act()
        review = change.applied_to(review)
        assert (review, set(change.objects)) == (reviews.get(*loading), changed)


def test_an_excluded_square_takes_its_volume_with_it(bench):
    loading = ids(bench.sample())
    bench.store.reviews.accept(loading[0])
    bench.store.reviews.edit(*loading, [SetSquare(3, True)])
    revision = bench.store.reviews.publish(loading[0], "bubble")
    result = revision.verdict.result
    assert (result.cells, result.volume_ml) == (384, pytest.approx(0.96e-4))
    assert not revision.sample.accepted


@pytest.mark.parametrize(
    "edit", [SetObject(100, 2), SetObject(-1, 2), SetObject(0, -1), AddObject((-5, 0), 2)]
)
def test_an_impossible_edit_saves_nothing(bench, edit):
    loading = ids(bench.sample())
    with pytest.raises(UsageError):
        bench.store.reviews.edit(*loading, [SetObject(1, 8), edit])
    assert bench.store.reviews.get(*loading).undo_steps == 0


@pytest.mark.parametrize(("pairs", "proofs"), [(9, 1), (10, 0)])
def test_corrections_that_cancel_still_count_against_the_model(bench, pairs, proofs):
    loading = ids(bench.sample())
    edits = [SetObject(k, 2 if k % 2 else 6) for k in range(2 * pairs)]
    assert bench.store.reviews.edit(*loading, edits).preview.result.cells == 400
    bench.store.reviews.accept(loading[0])
    assert bench.store.cultures.proofs("A", "by-hand") == proofs


def test_a_loading_that_nobody_saw_is_not_accepted(bench):
    seen = bench.load(bench.open())
    bench.load(seen.sample.id)
    with pytest.raises(UsageError, match="changed"):
        bench.store.reviews.accept(seen.sample.id, seen=seen.number)


def test_reanalysis_keeps_corrections_and_needs_a_new_review(bench):
    count = scattered(bench.rng)
    loading = ids(bench.sample(count))
    edits = [SetObject(0, 16), SetObject(1, 0), AddObject((500, 500), 2), SetSquare(24, True)]
    cells = bench.store.reviews.edit(*loading, edits).preview.result.cells
    bench.store.reviews.accept(loading[0])
    again = replace(count, objects=count.objects[::-1], model_version="newer")
    revision = bench.store.loadings.record_count(loading[1], again)
    assert (revision.cause, revision.verdict.model_versions) == ("reanalysed", ("newer",))
    assert (revision.verdict.result.cells, revision.verdict.unfit.code) == (cells, "unproven")
    with pytest.raises(Refusal):
        bench.store.loadings.record_refusal(loading[1], Refusal("no-ruling", "No ruling."))
    assert bench.store.samples.get(loading[0]) == revision
