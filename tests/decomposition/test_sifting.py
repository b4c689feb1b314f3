"""One sift and one mode, against scipy's splines and PyEMD's end rules."""

import numpy as np
import pytest
from PyEMD import EMD
from scipy.interpolate import CubicSpline
from scipy.signal import argrelmax, argrelmin

from engine.decomposition.sifting import TILE, new_scratch, sift

PRECISIONS = [(np.float64, 1e-11), (np.float32, 1e-4)]


def sifted(signals, sifts):
    scratch = new_scratch(len(signals), signals.dtype.type)
    scratch.signal[:] = signals
    alive = sift(scratch, sifts)
    return scratch.signal, [bool(alive >> lane & 1) for lane in range(signals.shape[1])]


def mixed_signals(length, dtype, seed):
    """White noise, random walks and smooth curves side by side, so that the lanes differ in every way."""
    signals = np.random.default_rng(seed).normal(size=new_scratch(length, dtype).signal.shape)
    signals[:, ::2] = signals[:, ::2].cumsum(axis=0)
    signals[:, ::4] = signals[:, ::4].cumsum(axis=0)
    return (signals / signals.std(axis=0)).astype(dtype)


@pytest.mark.parametrize(("dtype", "tolerance"), PRECISIONS)
def test_a_sift_subtracts_the_mean_of_two_cubic_splines(dtype, tolerance):
    signals = np.random.default_rng(0).normal(size=new_scratch(400, dtype).signal.shape).astype(dtype)
    modes, _ = sifted(signals, 1)
    inside = np.arange(100, 300)  # out of reach of the ends
    for signal, mode in zip(signals.T, modes.T, strict=True):
        upper, lower = (CubicSpline(at, signal[at])(inside) for at in (argrelmax(signal)[0], argrelmin(signal)[0]))
        np.testing.assert_allclose(mode[inside], signal[inside] - (upper + lower) / 2, atol=tolerance)


@pytest.mark.parametrize(("dtype", "tolerance"), PRECISIONS)
@pytest.mark.parametrize("length", [5, 6, 7, 9, 12, 20, 50, 300])
def test_modes_and_trends_equal_pyemds_up_to_the_very_ends(length, dtype, tolerance):
    """Short signals have three, four or five extrema, which reach every mirroring rule and the three-knot spline."""
    for seed in range(6):
        signals = mixed_signals(length, dtype, seed)
        modes, alive = sifted(signals, 3)
        for signal, mode, oscillates in zip(signals.T, modes.T, alive, strict=True):
            expected = EMD(FIXE=3).emd(signal.astype(float), max_imf=1)
            assert oscillates == (len(expected) == 2)
            if oscillates:
                np.testing.assert_allclose(mode, expected[0], atol=tolerance)


@pytest.mark.parametrize("turns", [TILE - 1, TILE, TILE + 1, 2 * TILE, 3 * TILE + 7])
def test_tiles_leave_no_seam(turns):
    signals = mixed_signals(turns + 2, np.float64, 0)
    signals[:, 1] = (1 + np.abs(signals[:, 1])) * (-1) ** np.arange(turns + 2)  # every inner sample is a turn
    for signal, mode in zip(signals.T[1:4], sifted(signals, 2)[0].T[1:4], strict=True):
        np.testing.assert_allclose(mode, EMD(FIXE=2).emd(signal, max_imf=1)[0], atol=1e-11)


def test_a_lane_does_not_depend_on_its_neighbours():
    signals = mixed_signals(200, np.float32, 0)
    others = mixed_signals(200, np.float32, 1)
    others[:, 1], others[:, 2] = signals[:, 1], 0
    assert np.array_equal(sifted(signals, 10)[0][:, 1], sifted(others, 10)[0][:, 1])
