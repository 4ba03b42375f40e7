"""The improved Neubauer ruling's measures, for those who need them without numpy."""

SQUARE_UM = 200.0
LINE_PITCH_UM = 50.0
SQUARES_PER_SIDE = 5
