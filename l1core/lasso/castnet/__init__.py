"""Castnet: Fujiwara, Ida, Arai, Nishimura, Iwamura, PVLDB 10(3), 2016, and NTT's patent JP6662754B2."""

from l1core.lasso.castnet.intervals import VERDICTS
from l1core.lasso.castnet.solver import solve
from l1core.lasso.castnet.trace import Trace, trace_node

__all__ = ["VERDICTS", "Trace", "solve", "trace_node"]
