"""Solving binary machines with libsvm, on a kernel matrix."""

import numpy as np

from protloc import Bools, Context, Floats, UserError

MOST_STEPS = 10_000_000
"""Ends the endless runs that unscaled features can cause."""


def solve_machines(
    matrix: Floats, sides: Bools, costs: Floats, context: Context
) -> tuple[Floats, Floats]:
    """Dual coefficients (proteins, machines) and intercepts, as SVC finds them."""
    # This is the function that SVC.fit ends in. The checks before it take six times as long as
    # solving for 120 proteins, and hold the GIL; a search over AAindex solves 100,000 times.
    from sklearn.svm import _libsvm

    if not np.abs(matrix.diagonal()).max() < 1e30:
        raise UserError("The SVM's kernel overflows. Set classifier.scale, or lower gamma.")
    _libsvm.set_verbosity_wrap(0)

    def solve(machine: int, context: Context) -> tuple[Floats, float]:
        # libsvm drops rows without a cost, and then misreads a precomputed matrix.
        cost = np.maximum(costs[:, machine], 1e-300)
        support, _, _, duals, intercept, _, _, unfinished, *_ = _libsvm.fit(
            matrix,
            sides[:, machine].astype(np.float64),
            kernel="precomputed",
            sample_weight=cost,
            cache_size=200.0,
            max_iter=MOST_STEPS,
        )
        if unfinished:
            context.warn("The SVM stopped before it converged. Set classifier.scale, or lower C.")
        coefficients = np.zeros(len(matrix))
        coefficients[support] = -duals[0]  # libsvm's margin is positive for the first class
        return coefficients, -intercept[0]

    # A cluster would be sent the whole matrix for each machine.
    solved = context.local.map(solve, range(sides.shape[1]))
    return np.column_stack([one for one, _ in solved]), np.array([one for _, one in solved])
