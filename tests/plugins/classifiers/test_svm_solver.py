import numpy as np
import pytest
from sklearn.svm import SVC

from protloc import Context
from protloc_plugins.classifiers.svm.kernel_functions import Kernel
from protloc_plugins.classifiers.svm.solver import solve_machines


@pytest.mark.parametrize("free", [0, 10])
def test_machines_are_those_of_svc_even_where_some_rows_cost_nothing(free):
    random = np.random.default_rng(0)
    values, costs = random.normal(size=(80, 3)), random.uniform(0.5, 5, size=(80, 2))
    sides = values[:, :2] + random.normal(size=(80, 2)) > 0
    costs[:free] = 0
    matrix = Kernel("rbf", 0.5).between(values, values)
    duals, intercepts = solve_machines(matrix, sides, costs, Context())
    for machine, margins in enumerate((matrix @ duals + intercepts).T):
        peer = SVC(gamma=0.5).fit(values[free:], sides[free:, machine], costs[free:, machine] * 1)
        assert margins == pytest.approx(peer.decision_function(values), abs=3e-3)
