"""Other ways of driving by the same pairs and the same perception, for studies to compare with."""

from __future__ import annotations

import warnings
from collections.abc import Callable

import numpy as np
from scipy.spatial import cKDTree

from ddl_ros.arrays import Array
from ddl_ros.control.controller import Choice, Situation
from ddl_ros.control.nearest_pair_controller import NearestPairController
from ddl_ros.policy.policy import Policy
from ddl_ros.robot.kinematics import Twist2D

NEIGHBOURS = 10
TEMPERATURE = 0.05  # as a distance between vectors

Regression = Callable[[Array], Array]


class RegressionController(NearestPairController):
    """Keeps track of progress as the paper's controller does, and takes its command from a regression."""

    def __init__(self, policy: Policy, regression: Regression) -> None:
        super().__init__(policy)
        self._regression = regression

    def choose(self, situation: Situation) -> Choice:
        choice = super().choose(situation)
        forward, left, turn = self._regression(self.vector).tolist()
        return choice._replace(command=Twist2D(forward, left, turn))


def softmax_neighbours(policy: Policy) -> Regression:
    """The mean command of the nearest pairs, weighted by the softmax of their negated distances."""
    tree, commands = cKDTree(policy.index.vectors()), policy.pairs.commands[policy.ids]

    def regression(vector: Array) -> Array:
        distances, rows = tree.query(vector, range(1, 1 + min(NEIGHBOURS, len(commands))))
        weights = np.exp((distances[0] - distances) / TEMPERATURE)
        return weights @ commands[rows] / weights.sum()

    return regression


def cloned_network(policy: Policy) -> Regression:
    """Behaviour cloning: a multi-layer perceptron fitted to all pairs."""
    from sklearn.exceptions import ConvergenceWarning  # slow to import, and needed only here
    from sklearn.neural_network import MLPRegressor

    vectors = policy.index.vectors()
    centre, scale = vectors.mean(axis=0), vectors.std(axis=0) + 1e-3
    network = MLPRegressor(hidden_layer_sizes=(128, 128), max_iter=200, tol=1e-5, random_state=0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        network.fit(((vectors - centre) / scale).astype(np.float32), policy.pairs.commands[policy.ids])
    return lambda vector: network.predict(((vector - centre) / scale).astype(np.float32)[None])[0]
