"""Real customers never repeat each other, so no conversation may gain from what an earlier one cached."""

import sys
from functools import cache
from typing import Any

# These are keyed by a catalog, a grammar, a pattern, a class or one word. Every other cache is emptied.
_KEPT = {
    "flows.engine.language._packaged",
    "flows.engine.masking.compiled",
    "flows.engine.tools._snake_case",
    "flows.english.calendar.calendar_name",
    "flows.english.tags._word_tags",
    "flows.hotel.advice.topic_question",
    "flows.hotel.reader.parse_state._meant",
    "flows.hotel.words.lexicon.Lexicon",
    "flows.text.consent_grammar.phrases_for",
}


def forget_conversations() -> None:
    for cached in _caches(len(sys.modules)):
        cached.cache_clear()


@cache
def _caches(modules_loaded: int) -> set[Any]:
    flows = [module for name, module in sys.modules.items() if name.startswith("frontdesk.flows.")]
    found = {value for module in flows for value in vars(module).values() if type(value) is type(_caches)}
    return {it for it in found if f"{it.__module__}.{it.__name__}".removeprefix("frontdesk.") not in _KEPT}
