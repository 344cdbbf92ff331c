"""Typos in the flow's own words. Those in a catalog's words are for `lexicon` and `names`."""

from frontdesk.flows.hotel.facts import HotelScene, Inventory
from frontdesk.flows.hotel.reader.vocabulary import EVERYDAY, WORDS
from frontdesk.flows.hotel.state import Registering
from frontdesk.flows.text.words import respell, tokenize, words_of

_MOST_WORDS = 60  # a message that is corrected is split into words twice
_INITIALS = frozenset(word[0] for word in WORDS["keywords"])
# Too many real words are one typo from a short one, so those typos are listed.
_TYPOS = {
    typo: word
    for word, typos in {"book": "bok boook bokk bookk boko", "miles": "mils miels milse"}.items()
    for typo in typos.split()
}


def respelt(text: str, scene: HotelScene) -> str:
    """A guest's own name is never corrected."""
    words = words_of(text)
    if isinstance(scene.state.phase, Registering) or "name" in words or len(words) > _MOST_WORDS:
        return text
    meant = {word: fixed for word in set(words) - EVERYDAY if (fixed := _meant(word, scene.facts.inventory))}
    for token in reversed(tokenize(text)) if meant else ():
        if token.text in meant:
            text = text[: token.start] + meant[token.text] + text[token.end :]
    return text


def _meant(word: str, inventory: Inventory) -> str | None:
    meant = _TYPOS.get(word) or (respell(word, WORDS["keywords"]) if word[0] in _INITIALS else None)
    if meant is None or word in (meant, f"{meant}s", f"{meant}d"):
        return None
    is_listed = (
        inventory.names.holds(word) or word in inventory.rooms.words or word in inventory.amenities.words
    )
    return None if is_listed else meant
