import numpy as np
import pytest
import recordings
from signals import mixture
from test_rooms import RATE, matched, room

import icasweep


def test_a_room_has_the_commands_sources_and_loses_a_voice(tmp_path):
    images = room(2, 2, 8)
    x = images.sum(axis=0)
    found = icasweep.separate(x, RATE)
    assert found.model == "room"
    assert np.array_equal(found.sources, recordings.separate(tmp_path, x, "--sample-rate", RATE).sources)
    order, _ = matched(found.sources, images[:, 0])
    assert matched(found.without(order[0]), images[1])[1] > 10
    with pytest.warns(UserWarning, match="not separated"):
        icasweep.ICA(sample_rate=RATE).fit(x.T)


def test_an_instantaneous_mixture_without_all_its_components_is_its_mean():
    x = mixture(0)[0].T
    found = icasweep.separate(x)
    assert found.model == "instantaneous"
    np.testing.assert_allclose(found.without(range(4)) - x.mean(axis=1, keepdims=True), 0, atol=1e-10)
    for call in (lambda: found.without(4), lambda: icasweep.separate(x[0]), lambda: icasweep.separate(x, model="hall")):
        with pytest.raises(ValueError, match="component is 4|shape|hall"):
            call()
