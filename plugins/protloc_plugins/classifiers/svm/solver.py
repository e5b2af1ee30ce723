"""Solving binary machines on a kernel matrix, by sequential minimal optimisation.

The steps and the stopping rule are libsvm's (Fan, Chen and Lin, JMLR 6:1889, 2005), so the machines
are too. But rows come straight from one shared matrix, the loops run on vector instructions, and
the work is done in bursts, between which it can be stopped.

A machine has a signed dual coefficient for each protein, between `lows` and `highs`. A protein's
residual is its side (1 or -1) less its margin without the intercept.
"""

from typing import Any

import numpy as np

from protloc import Bools, Context, Floats, UserError, kernel

MOST_STEPS = 10_000_000
"""Ends the endless runs that unscaled features can cause."""

_TOLERANCE = 1e-3
_BURST = 2000
"""Steps between two looks at which proteins are still in play."""
_ROW = 2**20 - 1
"""The last bits of a number, which give way to its row: a maximum then also says where it is."""
_LOWEST: Any = np.iinfo(np.int64).min


def solve_machines(
    matrix: Floats, sides: Bools, costs: Floats, context: Context
) -> tuple[Floats, Floats]:
    """Dual coefficients (proteins, machines) and intercepts, for a float32 kernel matrix."""
    diagonal = matrix.diagonal().astype(np.float64)
    if not np.abs(diagonal).max() < 1e30:
        raise UserError("The SVM's kernel overflows. Set classifier.scale, or lower gamma.")

    def solve(machine: int, context: Context) -> tuple[Floats, float]:
        # libsvm counts the first class, the others, as positive, and breaks ties accordingly.
        side, cost = sides[:, machine], costs[:, machine]
        state = np.array(
            [np.zeros(len(side)), 1 - 2.0 * side, -cost * side, cost * ~side, diagonal]
        )
        if _optimise(matrix, state, MOST_STEPS, context) >= MOST_STEPS:
            context.warn("The SVM stopped before it converged. Set classifier.scale, or lower C.")
        return -state[0], -_intercept(*state[:4])

    # A cluster would be sent the whole matrix for each machine.
    solved = context.local.map(solve, range(sides.shape[1]))
    return np.column_stack([one for one, _ in solved]), np.array([one for _, one in solved])


def _optimise(matrix: Floats, state: Floats, most: int, context: Context) -> int:
    """Improve `state` in place until it is optimal or `most` steps are made. Returns the steps."""
    duals, residuals, lows, highs, diagonal = state
    done = 0
    while done < most:
        context.check_stopped()
        done += (made := _descend(matrix, duals, residuals, lows, highs, diagonal, _BURST))
        if made < _BURST:
            break
        if done < 5 * len(duals):  # a smaller matrix would not yet repay its copying
            continue
        # A protein at a bound, whose residual has passed all that it could pair with, stays there.
        rises, falls = duals < highs, duals > lows
        top, bottom = residuals[rises].max(initial=-np.inf), residuals[falls].min(initial=np.inf)
        active = np.flatnonzero((rises & (residuals >= bottom)) | (falls & (residuals <= top)))
        if 0 < len(active) < len(duals) / 2:
            part = state.take(active, axis=1)
            done += _optimise(matrix[np.ix_(active, active)], part, min(done, most - done), context)
            for row in np.flatnonzero(moves := part[0] - duals[active]):
                residuals -= moves[row] * matrix[active[row]]
            duals[active] = part[0]
    return done


@kernel
def _descend(
    matrix: Floats,
    duals: Floats,
    residuals: Floats,
    lows: Floats,
    highs: Floats,
    diagonal: Floats,
    steps: int,
) -> int:
    """Make up to `steps` steps, each of which raises one dual and lowers another as much."""
    count, move = len(duals), 0.0
    up, down, rises, falls = matrix[0], matrix[0], duals < highs, duals > lows
    for step in range(steps + 1):
        best = _LOWEST
        for t in range(count):
            residual = residuals[t] - move * (np.float64(up[t]) - np.float64(down[t]))
            residuals[t] = residual
            bits = np.float64(residual if rises[t] else -np.inf).view(np.int64)
            key = (bits ^ ((bits >> 63) & ~_LOWEST)) & ~_ROW | t  # ordered as the numbers are
            best = key if key > best else best
        i = best & _ROW
        if step == steps or not rises[i]:
            return step
        up, top, own = matrix[i], residuals[i], diagonal[i]
        best, violated = 0, 0
        for t in range(count):
            gap = top - residuals[t]
            gap = gap if falls[t] & (gap > 0) else 0.0
            curvature = own + diagonal[t] - 2.0 * up[t]
            gain = np.float32(gap * gap) / np.float32(curvature if curvature > 0 else 1e-12)
            key = np.int64(np.float32(gain).view(np.int32)) << 32 | t
            best = key if key > best else best
            violated |= gap >= _TOLERANCE
        if not violated:
            return step
        j = best & _ROW
        down, curvature = matrix[j], own + diagonal[j] - 2.0 * up[j]
        above, below = highs[i] - duals[i], duals[j] - lows[j]
        move = (top - residuals[j]) / (curvature if curvature > 0 else 1e-12)
        move = move if move < above else above
        move = move if move < below else below
        duals[i] = highs[i] if move == above else duals[i] + move
        duals[j] = lows[j] if move == below else duals[j] - move
        for t in (i, j):
            rises[t], falls[t] = duals[t] < highs[t], duals[t] > lows[t]
    return steps


def _intercept(duals: Floats, residuals: Floats, lows: Floats, highs: Floats) -> float:
    """The residual of the proteins on the margin or, without any, the middle of its range."""
    rises, falls = duals < highs, duals > lows
    if len(free := residuals[rises & falls]):
        return float(free.sum() / len(free))
    ends = [end(residuals[rows]) for end, rows in ((np.max, rises), (np.min, falls)) if rows.any()]
    return float(sum(ends) / max(len(ends), 1))
