"""The one exception whose base may be SciPy's, apart so that SciPy is imported only for it."""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

from runnel._errors import Error

if TYPE_CHECKING:
    _Base = Exception
else:
    try:
        from scipy.sparse.csgraph import NegativeCycleError as _Base
    except ImportError:
        _Base = Exception


class NegativeCycleError(Error, _Base):
    """The graph has a cycle of negative length, so it has no shortest paths.

    Where SciPy is installed, this is also a `scipy.sparse.csgraph.NegativeCycleError`. `cycle`
    lists the vertices of one such cycle in order; the last has an edge to the first.
    """

    __module__ = "runnel"

    def __init__(self, message: str = "", cycle: Iterable[Hashable] = ()) -> None:
        super().__init__(message)
        self.cycle = list(cycle)
