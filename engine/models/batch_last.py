"""Keras's layers, with the same weights and results, computed with the batch on the last axis.

With 16 units, a batch-first layer spends its time on gathering short rows. Here each operation runs along the batch,
which suits vector instructions. TensorFlow's graph optimiser removes the transposes between neighbouring layers.
Each class serves only the options that `layers.build` gives it.
"""

from engine.backend import keras, tf

ops = keras.ops


def _batch_last(sequences: tf.Tensor) -> tf.Tensor:
    return ops.transpose(sequences, (1, 2, 0))


def _batch_first(steps: tf.Tensor) -> tf.Tensor:
    return ops.transpose(steps, (2, 0, 1))


def _with_bias(kernel: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
    """A matrix [output, input + 1] that adds the bias to inputs whose last row is ones."""
    return ops.transpose(ops.vstack([ops.reshape(kernel, (-1, ops.size(bias))), ops.reshape(bias, (1, -1))]))


def _apply(matrix: tf.Tensor, *inputs: tf.Tensor) -> tf.Tensor:
    return matrix @ ops.concatenate([*inputs, ops.ones((1, ops.shape(inputs[0])[-1]))])


class Conv1D(keras.layers.Conv1D):
    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        (width,), matrix = self.kernel_size, _with_bias(self.kernel, self.bias)
        steps = ops.unstack(_batch_last(inputs))
        padded = [ops.zeros_like(steps[0])] * (width - 1) + steps
        outputs = [self.activation(_apply(matrix, *padded[start : start + width])) for start in range(len(steps))]
        return _batch_first(ops.stack(outputs))


class MaxPooling1D(keras.layers.MaxPooling1D):
    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        steps = ops.unstack(_batch_last(inputs))
        return _batch_first(ops.stack(list(map(ops.maximum, steps[::2], [*steps[1::2], steps[-1]]))))


class LSTM(keras.layers.LSTM):
    def call(self, sequences: tf.Tensor, initial_state: None = None) -> tf.Tensor:
        matrix = _with_bias(ops.vstack([self.cell.kernel, self.cell.recurrent_kernel]), self.cell.bias)
        memory = state = ops.zeros((self.units, ops.shape(sequences)[0]))
        states = []
        for step in ops.unstack(_batch_last(sequences)):
            admit, keep, news, show = ops.split(_apply(matrix, step, state), 4)
            memory = ops.sigmoid(keep) * memory + ops.sigmoid(admit) * ops.tanh(news)
            state = ops.sigmoid(show) * ops.tanh(memory)
            states.append(state)
        if not self.return_sequences:
            return ops.transpose(state)
        return _batch_first(ops.stack(states)), ops.transpose(state), ops.transpose(memory)


class MultiHeadAttention(keras.layers.MultiHeadAttention):
    def call(self, query: tf.Tensor, value: tf.Tensor, key: None = None) -> tf.Tensor:
        """With one query, the keys' projection can move onto it, and the values' can follow their weighted mean."""

        def project(dense: keras.Layer, inputs: tf.Tensor) -> tf.Tensor:
            return _apply(_with_bias(dense.kernel, dense.bias), inputs)

        states = _batch_last(value)
        sought = self.key_dense.kernel[:, 0] @ project(self.query_dense, ops.transpose(ops.squeeze(query, 1)))
        shares = ops.softmax(ops.sum(states * sought, axis=1) / self.key_dim**0.5, axis=0)
        mean = ops.sum(states * shares[:, None], axis=0)
        return ops.expand_dims(ops.transpose(project(self.output_dense, project(self.value_dense, mean))), 1)
