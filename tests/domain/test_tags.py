from attrs import frozen

from frontdesk.flows import stored_as
from frontdesk.ports.codec import dumps, loads


@stored_as("Old")
@frozen
class Renamed:
    number: int


@frozen
class Child(Renamed):
    pass


@frozen
class Holder:
    held: tuple[Renamed | Child, ...]


def test_a_pinned_tag_is_stored_and_is_not_inherited():
    stored, value = (
        '{"held":[{"type":"Old","number":1},{"type":"Child","number":2}]}',
        Holder((Renamed(1), Child(2))),
    )
    assert (dumps(value), loads(stored, Holder)) == (stored, value)
