import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ddl_ros.errors import Refusal
from ddl_ros.runtime.delivery.chunking import CHUNK, LARGEST, MOST_TRANSFERS, Inbox, chunk

DATA = bytes(range(251)) * (3 * CHUNK // 251 + 9)


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["lost", "answer lost", "restart", "fine"]), max_size=12))
def test_the_bytes_arrive_whole_whatever_happens_on_the_way(mishaps):
    inbox, offset, wholes = Inbox(), 0, []
    for mishap in [*mishaps, *["fine"] * 6]:
        if mishap == "restart":
            inbox = Inbox()
        if mishap != "lost" and offset < len(DATA):
            received, whole = inbox.add("t", len(DATA), offset, chunk(DATA, offset))
            wholes += [whole] if whole else []
            offset = offset if mishap == "answer lost" else received
    assert wholes and set(wholes) == {DATA}


def test_two_senders_do_not_mix():
    inbox = Inbox()
    inbox.add("a", 4, 0, b"ab")
    inbox.add("b", 4, 0, b"12")
    assert inbox.add("a", 4, 2, b"cd") == (4, b"abcd")
    assert inbox.add("b", 4, 2, b"34") == (4, b"1234")


def test_an_abandoned_transfer_is_dropped_and_its_sender_starts_again():
    inbox = Inbox()
    for transfer in range(MOST_TRANSFERS + 1):
        inbox.add(str(transfer), 4, 0, b"ab")
    assert inbox.add("0", 4, 2, b"cd") == (0, None)


@pytest.mark.parametrize(
    ("size", "offset", "length"), [(LARGEST + 1, 0, 1), (4, 3, 2), (2 * CHUNK, 0, CHUNK + 1)]
)
def test_an_impossible_chunk_is_refused(size, offset, length):
    with pytest.raises(Refusal, match="bytes"):
        Inbox().add("t", size, offset, bytes(length))
