import base64
import io
from html.parser import HTMLParser

import pytest
from PIL import Image

from coenocount.errors import Refusal
from coenocount.reports.page import sample_report
from coenocount.store.photos import PhotoFile

MARKUP = '<script>"&</title>'


class Page(HTMLParser):
    def __init__(self, bench, sample_id):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(sample_report(bench.store, sample_id))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.text += text

    def all(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]


def test_a_page_holds_its_overlay_and_refers_to_no_other_file(bench, saved_pair, saved_count):
    photos = [PhotoFile(path.name, path.read_bytes()) for path in saved_pair.photos]
    capture = bench.store.loadings.save_photos(bench.open(), photos, "import")
    bench.store.loadings.record_count(capture.loading_id, saved_count)
    page = Page(bench, capture.sample_id)
    [link] = [
        value for _, each in page.tags for key, value in each.items() if key in ("src", "href")
    ]
    content = base64.b64decode(link.removeprefix("data:image/jpeg;base64,"))
    assert Image.open(io.BytesIO(content)).width > 1000
    assert f"{saved_count.cells} cells in {saved_count.coenobia} coenobia" in page.text


def test_the_curve_rises_with_the_culture(bench):
    last = [bench.sample(coenobia, after_h=24) for coenobia in (100, 200, 400)][-1]
    page = Page(bench, last.sample.id)
    points = sorted({(float(mark["cx"]), float(mark["cy"])) for mark in page.all("circle")})
    (_, first), (_, second), (_, third) = points
    assert first - second == pytest.approx(second - third, abs=0.3) and first > second
    assert "Doubling time 24.0 h" in page.text


def test_typed_text_stays_text(bench):
    bench.store.cultures.add(MARKUP, f"{MARKUP} 2")
    sample = bench.sample(culture=MARKUP, note=MARKUP, fixative=MARKUP).sample.id
    bench.store.samples.correct(sample, note=f"{MARKUP}!", reason=MARKUP)
    page = Page(bench, sample)
    assert (page.all("script"), page.text.count(MARKUP)) == ([], 6)


def test_every_kind_of_sample_has_a_page(bench):
    failed = bench.store.loadings.record_failure(bench.open(), Refusal("x", "Dark."), "camera")
    pages = {
        bench.open(): "Nothing has been counted",
        failed.sample.id: "Dark.",
        bench.sample(0, culture=None).sample.id: "below",
        bench.store.samples.void(bench.sample().sample.id).sample.id: "withdrawn",
        bench.store.loadings.add_hand_count(bench.open(), {4: 9}).sample.id: "hand count",
    }
    for sample, words in pages.items():
        assert words in Page(bench, sample).text
