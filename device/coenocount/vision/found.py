"""What the image path reports about one object."""

from dataclasses import dataclass
from typing import Literal

from coenocount.arrays import Points

Kind = Literal["coenobium", "clump", "reject"]


@dataclass(frozen=True, eq=False)
class Found:
    """One object, in its photo's ruling frame. A single cell is a coenobium of one."""

    centre_um: tuple[float, float]
    outline_um: Points
    kind: Kind
    label: str  # the model's class, such as "4", "clump" or "debris"
    probability: float
    doubt_cells: float  # by how many cells its class is expected to be wrong
    cells: int  # 0 for a reject
    coenobia: int  # 0 for a reject, an estimate for a clump
    area_um2: float
    cell_width_um: float
    cell_length_um: float
    touching: bool  # its outline meets that of another counted organism
    blur_um: float  # sigma of its edge
    foreign: bool  # unlike the organisms that the model was trained on
