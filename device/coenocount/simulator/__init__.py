"""Seeded chamber scenes with known truth.

Everything lies in the chamber frame: micrometres, y downwards, the central area from 0 to 1000.
"""

from coenocount.simulator.camera import Shot, photograph
from coenocount.simulator.culture import Culture, random_culture, typical_culture
from coenocount.simulator.load import Load, make_load
from coenocount.simulator.look import Look
from coenocount.simulator.optics import Optics, random_optics
from coenocount.simulator.pair import Pair, simulate_pair
from coenocount.simulator.things import Cell, Thing
from coenocount.simulator.truth import Truth, truth_in, truth_labels

__all__ = [
    "Cell",
    "Culture",
    "Load",
    "Look",
    "Optics",
    "Pair",
    "Shot",
    "Thing",
    "Truth",
    "make_load",
    "photograph",
    "random_culture",
    "random_optics",
    "simulate_pair",
    "truth_in",
    "truth_labels",
    "typical_culture",
]
