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
    duals, intercepts = solve_machines(matrix.astype("f4"), sides, costs, Context())
    for machine, margins in enumerate((matrix @ duals + intercepts).T):
        peer = SVC(gamma=0.5).fit(values[free:], sides[free:, machine], costs[free:, machine] * 1)
        assert margins == pytest.approx(peer.decision_function(values), abs=3e-3)


def test_a_long_run_that_sets_settled_rows_aside_ends_at_the_optimum_of_svc():
    random = np.random.default_rng(0)
    values = random.normal(size=(400, 8))
    sides = values[:, :1] + random.normal(size=(400, 1)) > 0
    matrix = values @ values.T
    duals, intercepts = solve_machines(
        matrix.astype("f4"), sides, np.full((400, 1), 50.0), Context()
    )
    peer = SVC(kernel="linear", C=50).fit(values, sides[:, 0])
    assert peer.n_iter_[0] > 20_000
    assert (matrix @ duals + intercepts)[:, 0] == pytest.approx(
        peer.decision_function(values), abs=0.01
    )


def test_a_call_that_is_stopped_ends_the_machine_that_is_being_solved(monkeypatch):
    random, looks = np.random.default_rng(0), iter(range(3))
    values, sides = random.normal(size=(200, 3)), random.random((200, 1)) < 0.5

    def stop_at_the_third_look(context):
        if next(looks) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(Context, "check_stopped", stop_at_the_third_look)
    with pytest.raises(KeyboardInterrupt):
        solve_machines((values @ values.T).astype("f4"), sides, np.full((200, 1), 1e6), Context())
