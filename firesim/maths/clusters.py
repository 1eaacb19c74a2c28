"""Groups weighted points into a few clusters. The same points always give the same clusters."""

from typing import NamedTuple

import numpy as np

ROUNDS = 5  # of moving each cluster to the middle of what is nearest to it


class Moments(NamedTuple):
    middles: np.ndarray  # (3, clusters)
    variances: np.ndarray
    weights: np.ndarray  # 0 for a cluster that is empty


def clustered(places: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """Returns each point's cluster, by k-means, started by halving the widest cluster."""
    owners = np.zeros(len(weights), int)
    for new in range(1, count):
        middles, variances, totals = moments(places, weights, owners)
        axis, widest = np.unravel_index((variances * totals).argmax(), variances.shape)
        owners[(owners == widest) & (places[axis] > middles[axis, widest])] = new
    for _ in range(ROUNDS):
        middles, _, totals = moments(places, weights, owners)
        distances = ((places[:, None] - middles[..., None]) ** 2).sum(axis=0)
        owners = np.where(totals[:, None] > 0, distances, np.inf).argmin(axis=0)
    return owners


def moments(places: np.ndarray, weights: np.ndarray, owners: np.ndarray) -> Moments:
    totals = np.bincount(owners, weights)

    def means(values: np.ndarray) -> np.ndarray:
        sums = [np.bincount(owners, weights * axis) for axis in values]
        return np.array([each / np.where(totals > 0, totals, 1) for each in sums])

    middles = means(places)
    return Moments(middles, means((places - middles[:, owners]) ** 2), totals)
