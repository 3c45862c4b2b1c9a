"""Keeping BLAS off the other cores."""

from contextlib import AbstractContextManager
from functools import cache

import scipy.linalg  # noqa: F401 (it brings its own BLAS, which must be loaded to be found)
from threadpoolctl import ThreadpoolController


def one_blas_thread() -> AbstractContextManager[object]:
    """On small matrices its threads give nothing, and then spin on the cores that other work needs."""
    limit: AbstractContextManager[object] = _libraries().limit(limits=1, user_api="blas")
    return limit


@cache
def _libraries() -> ThreadpoolController:
    """Finding them takes milliseconds, which is more than many of the products that they are limited for."""
    return ThreadpoolController()
