"""The trained networks, run in NumPy: TensorFlow takes longer to import than a whole storm takes to forecast."""

import hashlib
import io
from functools import cache, partial
from pathlib import Path

import numpy as np

from engine.pretrained.card import UnusableModelError, read_card
from engine.pretrained.heads import wire

# How a matrix product rounds a row depends on the product's shape and the row's place in it. Every product has this
# many rows, and each row has its own seat, so a forecast never depends on which others are made with it.
BLOCK = 16
BLOCKS_AT_ONCE = 16


class Ensemble:
    """`weights` holds each layer's arrays by name, with the members along the first axis."""

    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        names = {key.partition(".")[0] for key in weights}
        self.dense = {name: partial(_dense, weights[f"{name}.kernel"], weights.get(f"{name}.bias")) for name in names}
        self.members = len(next(iter(weights.values())))

    def __call__(self, odd: np.ndarray, even: np.ndarray, height: np.ndarray, earlier: int = 0) -> np.ndarray:
        """The members' mean, as [row, lower/forecast/upper, head]. `earlier` counts the rows that came before."""
        seat = earlier % BLOCK
        empty_seats = (seat, BLOCK - (seat + len(odd)) % BLOCK), (0, 0)
        blocks = [np.pad(part, empty_seats).reshape(1, -1, BLOCK, part.shape[1]) for part in (odd, even, height)]
        blocks[2] = blocks[2].repeat(self.members, axis=0)
        means = [
            sum(wire(self.dense, np, *(part[:, start : start + BLOCKS_AT_ONCE] for part in blocks))) / self.members
            for start in range(0, blocks[0].shape[1], BLOCKS_AT_ONCE)
        ]
        return np.concatenate(np.concatenate(means))[seat : seat + len(odd)]


def _dense(kernel: np.ndarray, bias: np.ndarray | None, inputs: np.ndarray) -> np.ndarray:
    product = inputs @ kernel[:, None]
    if bias is not None:
        product += bias[:, None, None]
    return product


@cache
def load(folder: Path) -> Ensemble:
    card, path = read_card(folder), folder / "weights.npz"
    data = path.read_bytes() if path.is_file() else b""
    if hashlib.sha256(data).hexdigest() != card.weights_sha256:
        raise UnusableModelError(f"The weights in {folder} are not those of its card. Copy or make the model again.")
    with np.load(io.BytesIO(data), allow_pickle=False) as stored:
        return Ensemble({name: stored[name].astype(np.float32) for name in stored})
