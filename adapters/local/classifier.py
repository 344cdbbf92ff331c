"""Scoring a text against sets of example sentences, by kernel ridge regression on their vectors.

It has a closed form, so there is no training step. Unlike the nearest example, it learns which differences
between the sets matter. Unlike a linear model, it scores low on a text that is far from them all.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from frontdesk.adapters.local.encoder import Encoder, Vectors
from frontdesk.flows.engine.examples import Examples
from frontdesk.ports.errors import SetupError

Sets = tuple[Examples, ...]
MOST_SENTENCES = 5000  # fitting takes the square of this in memory
_SHARPNESS = 2.0  # how fast an example's pull falls off with distance
_RIDGE, _USUAL_SIZE = 0.3, 30  # the slack given to each example, in a set of that size
_LEAST_COSINE = 0.35  # a set scores nothing unless one of its examples is this near
_SAME_SUBJECT, _SAME_MEANING = 0.55, 0.8


class _Fit(NamedTuple):
    vectors: Vectors  # of the examples
    labels: np.ndarray  # the set of each
    weights: Vectors
    centres: Vectors  # of each set; zero for one from a language's folder


class Classifier:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._fitted = lru_cache(maxsize=16)(self._fit)

    def prepare(self, sets: Sets) -> None:
        self._fitted(sets)

    def scores(self, text: str, sets: Sets) -> Sequence[float]:
        """One for each set: about 1 on its own examples, and about 0 on the others'."""
        fit, vector = self._fitted(sets), self._encoder.encode(text)
        cosines = fit.vectors @ vector
        is_near = np.isin(np.arange(len(sets)), fit.labels[cosines >= _LEAST_COSINE])
        # A few examples cover little ground, so a user's set also gains by nearness to its centre.
        gains = np.maximum(fit.centres @ vector - _LEAST_COSINE, 0)
        return [float(score) for score in (_kernel(cosines) @ fit.weights + gains) * is_near]

    def _fit(self, sets: Sets) -> _Fit:
        sizes = [len(examples.sentences) for examples in sets]
        if (count := sum(sizes)) > MOST_SENTENCES:
            message = f"The local model takes at most {MOST_SENTENCES:,} example sentences, not {count:,}."
            raise SetupError("too_many_examples", message)
        vectors = np.vstack([self._encoder.encode_examples(examples.sentences) for examples in sets])
        labels = np.repeat(np.arange(len(sets)), sizes)
        kept = _uncontested(sets, vectors, labels)
        vectors, labels = vectors[kept], labels[kept]
        # An example of a small set is fitted more closely, so that a large set cannot outvote it.
        slack = _RIDGE * np.sqrt(np.bincount(labels)[labels] / _USUAL_SIZE, dtype=np.float32)
        targets = np.eye(len(sets), dtype=np.float32)[labels]
        weights = np.linalg.solve(_kernel(vectors @ vectors.T) + np.diag(slack), targets)
        centres = targets.T @ vectors
        centres[[examples._from_language for examples in sets]] = 0
        centres /= np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-6)
        return _Fit(vectors, labels, weights.astype(np.float32), centres)


def _kernel(cosines: Vectors) -> Vectors:
    pull: Vectors = np.exp(_SHARPNESS * (cosines - 1))
    return pull


def _uncontested(sets: Sets, vectors: Vectors, labels: np.ndarray) -> np.ndarray:
    """The packaged sets were written with no knowledge of a user's jobs, so they give way to those.

    A shop that adds a job for gift wrapping must not have "Can you gift wrap?" count as asking for nothing.
    """
    is_own = np.array([not examples._from_language for examples in sets])[labels]
    limits = np.array([_SAME_SUBJECT if kind.command is None else _SAME_MEANING for kind in sets])[labels]
    kept: np.ndarray = is_own | ((vectors @ vectors[is_own].T).max(axis=1, initial=0) < limits)
    return kept
