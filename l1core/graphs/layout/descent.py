"""The descent."""

import numpy as np
from scipy import sparse

from l1core._numeric.jit import hot
from l1core._numeric.work import report, split_rows
from l1core.graphs.layout.repulsion import ONE, ZERO, Repulsion

P = dict(n1=80, n2=60, n3=110, e1=8.0, e2=1.3, mom=0.85, rate=0.8, floor=0.05, g=0.05, anchor=0.003, s0=1.0, cap=3.0, every=4, m1=0.85)


def descend(springs: sparse.csr_matrix, start: np.ndarray) -> np.ndarray:
    n = len(start)
    ref = np.ascontiguousarray(start.T, np.float32)
    xy = ref * np.float32(P["s0"])
    edges = springs.indptr.astype(np.uint64), springs.indices.astype(np.uint32), springs.data
    velocity, pulls, repulsion = np.zeros_like(xy), np.empty((3, n), np.float32), Repulsion(n)
    ex = np.concatenate([np.full(P["n1"], P["e1"]), np.geomspace(P["e1"], P["e2"], P["n2"]), np.full(P["n3"], P["e2"])])
    for step, e in enumerate(ex):
        report(step / len(ex))
        if step % P["every"] == 0:
            repulsion.sort(xy)
        pushes = repulsion(xy)
        split_rows(lambda a, b: _pull(*edges, xy, a, b, pulls), (n, 40))
        early = (e - P["e2"]) / (P["e1"] - P["e2"])
        cool = min(1, (len(ex) - step) / 20)
        _move(xy, velocity, pulls, pushes, ref, e, P["m1"] if step < P["n1"] else P["mom"], P["rate"] * cool, P["floor"], P["g"], P["anchor"] * early + P.get("a2", 0.0), P["cap"])
    return xy.T.astype(float, order="C")


@hot
def _pull(indptr, indices, strengths, xy, first, end, pulls):
    for i in range(first, end):
        x = y = total = ZERO
        for e in range(indptr[i], indptr[i + 1]):
            dx, dy = xy[0, indices[e]] - xy[0, i], xy[1, indices[e]] - xy[1, i]
            pull = strengths[e] / (ONE + dx * dx + dy * dy)
            x += pull * dx
            y += pull * dy
            total += pull
        pulls[0, i], pulls[1, i], pulls[2, i] = x, y, total


@hot
def _move(xy, velocity, pulls, pushes, ref, ex, mom, rate, floor, g, anchor, cap):
    n = xy.shape[1]
    z = 1e-6
    for i in range(n):
        z += pushes[2, i]
    z = n / z
    for a in range(2):
        mean = 0.0
        for i in range(n):
            mean += xy[a, i]
        mean /= n
        m4 = 1e-12
        m2 = 1e-12
        for i in range(n):
            xy[a, i] -= mean
        for i in range(n):
            m4 += xy[0, i] ** 4 + xy[1, i] ** 4
            m2 += xy[0, i] ** 2 + xy[1, i] ** 2
        k = g * n / m4
        s = np.sqrt(m2 / n)
        an = anchor * ex / (1 + m2 / n)
        for i in range(n):
            x = xy[a, i]
            f = ex * pulls[a, i] + z * pushes[a, i] - k * x * x * x + an * (s * ref[a, i] - x)
            v = mom * velocity[a, i] + rate * f / (ex * (pulls[2, i] + floor) + 3 * k * x * x + an)
            velocity[a, i] = min(max(v, -cap), cap)
            xy[a, i] += velocity[a, i]
