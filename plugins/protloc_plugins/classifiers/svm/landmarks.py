"""Kernel machines for more proteins than a kernel matrix has room for."""

from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from protloc import Bools, Context, Floats
from protloc_plugins.classifiers.svm.kernel_functions import ROWS, Kernel


def solve_on_landmarks(
    values: Floats, landmarks: Floats, kernel: Kernel, sides: Bools, costs: Floats, context: Context
) -> tuple[Floats, Floats]:
    """Coefficients (landmarks, machines) and intercepts of machines that span only `landmarks`.

    The kernel is replaced by its Nystroem map, in which all the machines are linear and are
    solved together with the squared hinge loss. Memory is 4 bytes a protein and landmark.
    """
    from scipy.optimize import minimize

    among = kernel.between(landmarks, landmarks)
    spectrum, axes = _eigenvectors(among, context)
    kept = spectrum > spectrum[-1] * 1e-10
    projection = axes[:, kept] / np.sqrt(spectrum[kept])
    centre = among.mean(axis=0)

    def project(first: int, context: Context) -> Floats:
        centred = kernel.between(values[first : first + ROWS], landmarks) - centre
        projected: Floats = centred.astype(np.float32) @ projection32
        return projected

    projection32 = projection.astype(np.float32)
    firsts = range(0, len(values), ROWS)
    blocks = context.map(project, firsts, "Mapping to landmarks")
    # The axes are nearly uncorrelated, so scaling each by its curvature makes L-BFGS quick.
    squares = sum(np.einsum("ij,ij->j", block, block, dtype=np.float64) for block in blocks)
    steps = 1 / np.sqrt(1 + np.outer(np.append(squares, len(values)), costs.mean(axis=0)))
    signs = np.where(sides, 1.0, -1.0)

    def objective(flat: Floats) -> tuple[float, Floats]:
        context.check_stopped()
        solution = flat.reshape(steps.shape) * steps
        weights, intercepts = solution[:-1], solution[-1]
        weights32 = weights.astype(np.float32)
        loss, gradient = (weights**2).sum() / 2, np.vstack([weights, np.zeros_like(intercepts)])
        for first, block in zip(firsts, blocks, strict=True):
            sign, cost = signs[first : first + ROWS], costs[first : first + ROWS]
            slack = np.maximum(1 - sign * (block @ weights32 + intercepts), 0)
            loss += (cost * slack**2).sum()
            pull = -2 * cost * slack * sign
            gradient[:-1] += block.T @ pull.astype(np.float32)
            gradient[-1] += pull.sum(axis=0)
        return float(loss), (gradient * steps).ravel()

    options = {"maxiter": 300, "ftol": 1e-6}
    found = minimize(objective, np.zeros(steps.size), jac=True, method="L-BFGS-B", options=options)
    solution = found.x.reshape(steps.shape) * steps
    coefficients = projection @ solution[:-1]
    return coefficients, solution[-1] - centre @ coefficients


def _eigenvectors(matrix: Floats, context: Context) -> tuple[Floats, Floats]:
    """LAPACK takes seconds and heeds no signal, so it runs in a thread that can be left behind."""
    thread = ThreadPoolExecutor(1)
    found = thread.submit(np.linalg.eigh, matrix)
    thread.shutdown(wait=False)
    while wait([found], timeout=0.1).not_done:
        context.check_stopped()
    return found.result()
