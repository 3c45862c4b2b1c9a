"""A small gated residual network, run forward with NumPy, and each input's share of its answer."""

from dataclasses import dataclass

import numpy as np

from heatbench.base.threads import one_blas_thread


@dataclass(frozen=True)
class Network:
    """Each matrix has its bias as a last row. `opening` and `closing` hold one matrix for each block."""

    first: np.ndarray
    opening: np.ndarray
    closing: np.ndarray
    last: np.ndarray

    def answer(self, inputs: np.ndarray) -> np.ndarray:
        """For each row of `inputs`."""
        with one_blas_thread():
            return self._forward(inputs)[0]

    def shares(self, inputs: np.ndarray) -> np.ndarray:
        """Each input's share of the answer, and then the answer to inputs of 0. Together they are the answer.

        This is Deep SHAP (Lundberg and Lee, 2017): the chain rule, with secants in place of slopes.
        """
        (_, blocks), (base, base_blocks) = self._forward(inputs), self._forward(np.zeros_like(inputs[:1]))
        slopes = self.last[:-1].T
        for opening, closing, (value, logit, gate), (value0, logit0, gate0) in reversed(
            list(zip(self.opening, self.closing, blocks, base_blocks, strict=True))
        ):
            of_product = slopes @ closing[:-1].T
            secant = np.divide(gate - gate0, logit - logit0, out=gate * (1 - gate), where=np.abs(logit - logit0) > 1e-4)
            of_halves = np.hstack([of_product * (gate + gate0), of_product * (value + value0) * secant]) / 2
            slopes = slopes + of_halves @ opening[:-1].T
        return np.column_stack([inputs * (slopes @ self.first[:-1].T), base.repeat(len(inputs))])

    def _forward(self, inputs: np.ndarray) -> tuple[np.ndarray, list[tuple[np.ndarray, np.ndarray, np.ndarray]]]:
        state, blocks = _affine(inputs, self.first), []
        for opening, closing in zip(self.opening, self.closing, strict=True):
            value, logit = np.hsplit(_affine(state, opening), 2)
            gate = 0.5 + 0.5 * np.tanh(0.5 * logit)  # the logistic function, which NumPy computes fastest this way
            state += _affine(value * gate, closing)
            blocks.append((value, logit, gate))
        return _affine(state, self.last)[:, 0], blocks


def _affine(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return rows @ matrix[:-1] + matrix[-1]
