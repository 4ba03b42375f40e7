"""A strain that the shipped model miscounts, and a technician who knows its truth."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

import coenocount
from coenocount.lab.edits import SetObject
from coenocount.reports.training_set import write_training_set
from coenocount.simulator import Culture, Load, Look, Optics, Shot, make_load, photograph, truth_in
from coenocount.store.photos import PhotoFile
from tests.store.bench import Bench

# A third of it is bleached but alive, which the shipped model takes for empty walls.
BLEACHED = Look(pigment=0.04, rim=0.26, rim_um=0.35, septum=0.26, granules=0.03, halo=0.03)
STRAIN = Culture(second_look=BLEACHED, second_share=0.35, empty_walls=0.0, touching=0.05)
FOUR_SQUARES_UM = (200, 200, 600, 600)


@dataclass(frozen=True)
class View:
    load: Load
    shot: Shot

    @property
    def cells(self):
        return truth_in(self.load, FOUR_SQUARES_UM).cells


def view(seed, per_mm2=320):
    rng = np.random.default_rng(seed)
    load = make_load(rng, STRAIN, per_mm2, (130, 130, 670, 670))
    optics = replace(Optics(), seed=seed, rotation_deg=rng.normal(0, 2))
    return View(load, photograph(load, optics, (400, 400), (840, 840), rng))


def corrections(count, seen):
    """Each outline gets the number of true cells inside it."""
    true = [(k, cell.centre_um) for k, thing in enumerate(seen.load.things) for cell in thing.cells]
    true_um = count.fields[0].to_chamber(seen.shot.ruling.to_px(np.array([c for _, c in true])))
    for index, item in enumerate(count.objects):
        outline = np.float32(item.outline_um)
        inside = [cv2.pointPolygonTest(outline, point, False) >= 0 for point in true_um.tolist()]
        owners = [k for (k, _), is_in in zip(true, inside, strict=True) if is_in]
        if count.is_counted(item) and len(owners) != item.cells:
            yield SetObject(index, len(owners), max(len(set(owners)), 1))


def write_reviewed(path, seeds):
    """A sample for each seed, reviewed in a real store and exported. Gives the set's size."""
    bench = Bench(path.with_suffix(".store"))
    for seen in map(view, seeds):
        sample = bench.open()
        photo = PhotoFile("view.png", cv2.imencode(".png", seen.shot.colour)[1].tobytes())
        loading = bench.store.loadings.save_photos(sample, [photo], "camera").loading_id
        count = coenocount.count([seen.shot.colour])
        bench.store.loadings.record_count(loading, count, True)
        bench.store.reviews.edit(sample, loading, list(corrections(count, seen)))
        bench.store.reviews.accept(sample)
    with path.open("wb") as file:
        return write_training_set(bench.store, file)


def write_crops(folder, views):
    """A picture of each thing that lies alone, in the folder of its true class."""
    for number, seen in enumerate(views):
        for k, thing in enumerate(t for t in seen.load.things if not t.touching):
            centre = seen.shot.ruling.to_px(np.array([thing.centre_um]))[0].tolist()
            if 40 < min(centre) <= max(centre) < 800:
                path = folder / str(len(thing.cells)) / f"flask {number}_{k}.png"
                path.parent.mkdir(parents=True, exist_ok=True)
                cv2.imwrite(str(path), cv2.getRectSubPix(seen.shot.grey, (80, 80), centre))


def mean_error(views, model=None):
    counts = [coenocount.count([seen.shot.colour], model=model) for seen in views]
    return np.mean([abs(c.cells / seen.cells - 1) for c, seen in zip(counts, views, strict=True)])
