"""Every threshold of the flags and the advice. Shares are fractions: 0.1 is 10%."""

# Photos
MIN_LIGHT = 35.0  # grey level of the background
MAX_CLIPPED = 0.5  # share of the ruling at the brightest level
MAX_NOISE = 0.06  # absorbance
MAX_LINE_BLUR_UM = 2.2
MAX_LINE_BLUR_PER_CELL_WIDTH = 0.3  # large cells bear more
MAX_DRIFT_UM = 4.0

# Objects. A median or a share of fewer than this many says too little.
MIN_OBJECTS = 4
MAX_BLUR_PER_CELL_WIDTH = 0.14
MIN_PX_PER_CELL_WIDTH = 3.0
MAX_FOREIGN = 0.04  # share of the organisms
MAX_DOUBT = 0.04  # share of the cells; a strain that misleads the model errs by over twice this
DOUBT_ALLOWANCE_CELLS = 6  # ordinary dirt leaves this much doubt, even in a blank

# The load
MAX_COVER = 0.14  # share of the counted area under objects of any kind
MAX_UNEXPLAINED = 0.3  # covered area beyond that of the organisms, as a share of theirs
UNEXPLAINED_ALLOWANCE = 0.005  # share of the counted area that ordinary dirt covers
MAX_HIDDEN = 0.02  # share of the lines that do not show in their place
MAX_TOUCHING_BEYOND_CHANCE = 0.55  # share of the coenobia that chance would have left apart
MAX_CELLS_IN_CLUMPS = 0.25
UNEVEN_LEVEL = 0.01  # of the chi-square test
UNEVEN_MIN_PER_SQUARE = 1.0  # below this mean the test rejects too often

# Advice
TARGET_COVER = 0.04  # what a suggested dilution aims at
FEW_COENOBIA = 100
ADVISED_PRECISION = 0.2  # half-width of the interval
MAX_ADVISED_LOADINGS = 6
