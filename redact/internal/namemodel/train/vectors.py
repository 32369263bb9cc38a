"""Condenses word vectors to a few bits for each word."""
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from spacy.strings import StringStore, get_string_id
from spacy.vectors import Vectors


class WordVectors:
    """The vectors of a spaCy pipeline, at unit length."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder / "vocab"
        vectors = Vectors().from_disk(self.folder, exclude=["strings"])
        self.rows: dict[int, int] = vectors.key2row
        self.table = vectors.data / (np.linalg.norm(vectors.data, axis=1, keepdims=True) + 1e-9)

    def row(self, word: str) -> int | None:
        return self.rows.get(get_string_id(word))

    def words(self) -> list[str]:
        """Returns the words, the commonest first."""
        strings = StringStore().from_disk(self.folder / "strings.json")
        return [strings[key] for key in self.rows if key in strings]

    def of(self, words: Iterable[str]) -> np.ndarray:
        return self.table[[row for row in map(self.row, words) if row is not None]]

    def personal_levels(self, people: Iterable[str], others: Iterable[str]) -> np.ndarray:
        """Fits a logistic regression, and returns for each row how much it is like the people's: 1 to 7."""
        positive = self.of(people)
        negative = self.of(others)
        mean = (positive.mean(0) + negative.mean(0)) / 2
        inputs = np.hstack([np.vstack([positive, negative]) - mean, np.ones((len(positive) + len(negative), 1))])
        inputs = inputs.astype(np.float32)
        targets = np.repeat([1, 0], [len(positive), len(negative)])
        balance = np.where(targets == 1, len(negative) / len(positive), 1).astype(np.float32)
        weights = np.zeros(inputs.shape[1], np.float32)
        for _ in range(7):  # Newton's method
            chances = 1 / (1 + np.exp(-inputs @ weights))
            hessian = (inputs.T * (balance * chances * (1 - chances))) @ inputs + np.eye(len(weights))
            gradient = inputs.T @ (balance * (chances - targets)).astype(np.float32) + weights
            weights -= np.linalg.solve(hessian, gradient).astype(np.float32)
        scores = self.table @ weights[:-1] - mean @ weights[:-1] + weights[-1]
        return 1 + np.digitize(scores, [-3.5, -2, -0.7, 0.7, 2, 3.5])

    def clusters(self, words: list[str], count: int) -> np.ndarray:
        """Groups the words by k-means, and returns the group of each row, from 1."""
        points = self.of(words)
        mean = points.mean(0)
        points = points - mean
        centres = points[np.random.default_rng(1).choice(len(points), count, replace=False)]
        for _ in range(15):
            nearest = (points @ centres.T).argmax(1)
            centres = np.array([points[nearest == i].sum(0) for i in range(count)])
            centres /= np.linalg.norm(centres, axis=1, keepdims=True) + 1e-9
        return 1 + (self.table @ centres.T - mean @ centres.T).argmax(1)
