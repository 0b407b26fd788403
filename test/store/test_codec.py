import numpy as np
import pytest
from hallway import demonstration
from hypothesis import given, settings
from hypothesis import strategies as st

from ddl_ros.data.entries import Critique, Demonstration, Entry
from ddl_ros.errors import Refusal
from ddl_ros.store.codec import decode, encode

DEMONSTRATION = demonstration("ana", 5.0, source="caf\xe9.bag")
DATA = encode(DEMONSTRATION)


def test_an_entry_comes_back_as_it_went_in():
    back = decode(DATA, Entry)

    assert (type(back), back.id, back.source) == (Demonstration, DEMONSTRATION.id, "caf\xe9.bag")
    assert back.coverage == DEMONSTRATION.coverage
    assert np.array_equal(back.views, DEMONSTRATION.views)


def test_only_the_expected_kind_is_accepted():
    with pytest.raises(Refusal, match="expected a Critique"):
        decode(DATA, Critique)


@pytest.mark.parametrize("header", [b'{"is":"Path","of":{}}', b'{"array":"O","shape":[1],"at":0}'])
def test_bytes_cannot_name_a_class_or_hold_objects(header):
    with pytest.raises(Refusal, match="not a"):
        decode(len(header).to_bytes(4, "little") + header + bytes(8), object)


@settings(max_examples=300)
@given(st.integers(0, 700), st.binary(min_size=1, max_size=3))
def test_damaged_bytes_give_a_valid_entry_or_a_refusal(position, damage):
    try:
        entry = decode(DATA[:position] + damage + DATA[position + len(damage) :], Entry)
    except Refusal as refusal:
        assert str(refusal)
    else:
        assert entry.commands.shape == (len(entry), 3)
