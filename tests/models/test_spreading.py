"""Steps that run side by side in this process."""

import time

import pytest

from engine.errors import GicastError
from engine.progress import silent
from engine.spreading import spread


def test_the_longest_step_starts_first_and_results_keep_their_order():
    started, shares = [], []

    def step(name):
        def run(progress):
            started.append(name)
            progress(name, 0.5)
            return name

        return run

    results = spread([*map(step, "abc")], lambda _, share: shares.append(share), [1, 6, 3], most_at_once=1)
    assert (results, started) == (["a", "b", "c"], ["b", "c", "a"])
    assert shares == pytest.approx([0.3, 0.75, 0.95])


def test_a_failure_ends_the_other_steps_and_is_the_error_that_is_raised():
    def endless(progress):
        while True:
            progress("working", 0)
            time.sleep(0.01)

    def failing(progress):
        raise GicastError("The cause.")

    with pytest.raises(GicastError, match="The cause"):
        spread([endless, failing, endless], silent, efforts=[2, 3, 1])
