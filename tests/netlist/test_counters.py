import pytest

from dnm2hw.model.front_end import MAX_WINDOW
from dnm2hw.netlist.counters import TAPS, lfsr_states, lfsr_width


@pytest.mark.parametrize("gap", [1, 2, *(2**bits - 1 for bits in range(2, 15)), MAX_WINDOW])
def test_an_lfsr_tells_apart_the_counts_between_two_thresholds(gap):
    width = lfsr_width([1, 1 + gap])
    assert width < len(TAPS) and 1 << width <= 2 * gap
    assert len(set(lfsr_states(width, gap))) == gap
