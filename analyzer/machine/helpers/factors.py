"""The two factors of a batch of matrix products, dense or sparse."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from analyzer.machine.helpers.formats import Values


class Factors(NamedTuple):
    """A is (matrices, i, k). B is (matrices, 1, k, j); if A is sparse, B has its own rows for each i."""

    a: Values
    b: Values
    a_format: str = ""
    b_format: str = ""

    @property
    def depth(self) -> int:
        return int(self.a.shape[-1])

    def along(self, ks: slice | Values) -> Factors:
        return self._replace(a=self.a[..., ks], b=self.b[..., ks, :])

    def product(self, start: int = 0, stop: int | None = None) -> Values:
        """Summed over that range of k."""
        a, b = self.a[..., start:stop], self.b[..., start:stop, :]
        return a @ b[:, 0] if b.shape[1] == 1 else (a[..., None, :] @ b)[..., 0, :]

    def terms(self) -> Values:
        """Not summed, and with k on the first axis."""
        return np.moveaxis(self.a[..., None] * self.b, -2, 0)

    def spaced(self) -> Factors:
        """With a zero after each factor. BLAS multiplies out such a pair faster than NumPy broadcasts one."""
        a = np.zeros((*self.a.shape[:-1], 2 * self.depth))
        b = np.zeros((*self.b.shape[:-2], 2 * self.depth, self.b.shape[-1]))
        a[..., ::2], b[..., ::2, :] = self.a, self.b
        return self._replace(a=a, b=b)
