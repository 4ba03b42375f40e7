"""Class probabilities under the shares that this photo has, not those of the training data.

Among a hundred clear fours, a doubtful object is likely a four; among nothing but dirt, it is
likely dirt. The method is that of Saerens, Latinne and Decaestecker, Neural Comp. 14:21, 2002.
"""

import numpy as np

from coenocount.arrays import Floats

_TRAINING_OBJECTS = 20.0  # the training shares weigh as much as this many objects of the photo
_ROUNDS = 12


def for_these_shares(probabilities: Floats, training_shares: Floats) -> Floats:
    """Rows are objects and columns are classes."""
    likelihoods, adjusted = probabilities / training_shares, probabilities
    for _ in range(_ROUNDS):
        adjusted = likelihoods * (adjusted.sum(axis=0) + _TRAINING_OBJECTS * training_shares)
        adjusted /= np.sum(adjusted, axis=1, keepdims=True)
    return adjusted
