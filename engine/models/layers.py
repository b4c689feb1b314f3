"""The paper's two networks, in Keras. Both protocols use them."""

from itertools import count
from types import ModuleType
from typing import NamedTuple

from engine.backend import keras
from engine.models import batch_last

initializers, layers = keras.initializers, keras.layers


class Architecture(NamedTuple):
    attention: bool
    """CNN-LSTM-Attention if true, else a plain LSTM."""
    window: int
    channels: int
    context: int
    """How many single numbers join the sequence's summary before the last layers."""
    outputs: int
    filters: int
    units: int


def build(architecture: Architecture, seed: int, sequence_layers: ModuleType = batch_last) -> keras.Model:
    """A network from [sequence, context] to its outputs. These start at zero, so that it starts at its baseline.

    With `keras.layers` for `sequence_layers` it is the same network, only slower.
    """
    seeds = count(seed)

    def glorot() -> keras.Initializer:
        return initializers.GlorotUniform(next(seeds))

    units = architecture.units
    sequence = keras.Input((architecture.window, architecture.channels))
    context = keras.Input((architecture.context,))
    lstm = sequence_layers.LSTM(
        units,
        return_sequences=architecture.attention,
        return_state=architecture.attention,
        unroll=True,
        kernel_initializer=glorot(),
        recurrent_initializer=initializers.Orthogonal(seed=next(seeds)),
    )
    if architecture.attention:
        convolution = sequence_layers.Conv1D(
            architecture.filters, 3, padding="causal", activation="relu", kernel_initializer=glorot()
        )
        # "same" keeps the newest sample of an odd window.
        states, newest, _ = lstm(sequence_layers.MaxPooling1D(2, padding="same")(convolution(sequence)))
        latest = layers.Reshape((1, units))(newest)
        attended = sequence_layers.MultiHeadAttention(1, units, kernel_initializer=glorot())(latest, states)
        summary = layers.Flatten()(layers.Concatenate()([latest, attended]))
    else:
        summary = lstm(sequence)
    if architecture.context:
        joined = layers.Concatenate()([summary, context])
        # A gate lets the level of activity decide how much each signal counts.
        gate = layers.Dense(2 * units, activation="sigmoid", kernel_initializer=glorot())(joined)
        summary = gate * layers.Dense(2 * units, kernel_initializer=glorot())(joined)
    return keras.Model([sequence, context], layers.Dense(architecture.outputs, kernel_initializer="zeros")(summary))
