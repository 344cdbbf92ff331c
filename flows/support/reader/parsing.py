"""One pass over a message: its phrases, the items that it names, and what is left unexplained."""

from collections.abc import Collection
from functools import cached_property
from itertools import zip_longest

from attrs import evolve, frozen

from frontdesk.domain.policy import REASONS, Reason
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.english.cues import is_question, negation_of
from frontdesk.flows.english.numbers import read_numbers
from frontdesk.flows.support.reader.situation import Situation, picker_of
from frontdesk.flows.support.reader.vocabulary import (
    CUES,
    DETERMINERS,
    FALLBACKS,
    FILLER,
    PARTS_AND_QUALITIES,
    PLAIN,
    QUESTIONS,
    REQUESTS,
    SYNONYMS,
    Cue,
)
from frontdesk.flows.text.picker import Thing, is_plural
from frontdesk.flows.text.words import CLAUSE_MARKS, Match, Scan, Span, word_set

_CLAUSE_ENDS = CLAUSE_MARKS | word_set("but though although however while")
_BEFORE_A_REQUEST = word_set("""please just also still get have give issue start make process do help me us a
    an the my full with to send ship take""")
_BEFORE_A_THING = DETERMINERS | word_set("and return refund of not just only one two back")
_BEFORE_AN_OPTION = word_set(", ( - / : in the size with that is")
_PREPOSITIONS = word_set("in into under over at during than like inside against")
_CAME = word_set("goes came arrived received got bought ordered one order")
_LISTED = word_set("item items line lines product thing charge charges payment transaction")
_BEFORE_A_POSITION = _LISTED | word_set("number # option")
_AFTER_A_POSITION = word_set("and or is was are please too has does arrived came because")


@frozen
class Mention:
    lines: frozenset[str]  # several where it could be any of them; none for a position beyond the list
    start: int
    stop: int
    singular: bool = False  # "the base layer", though two were bought


class Message:
    """A verified customer's message, tokenised once."""

    def __init__(self, text: str, situation: Situation) -> None:
        self.scan = scan = Scan(text)
        self.situation = situation
        self.picker = picker_of(situation.order.lines)
        self.is_question = is_question(scan)
        # Words that stand together in an item's name mean nothing else: "ripped jeans".
        self._in_names = self.picker.together(scan.words)
        scan.consumed |= self._in_names
        self.fallbacks = [match for match in FALLBACKS.find(scan) if not negation_of(scan, match.start)]
        found = REQUESTS.find(scan) + self.fallbacks + (QUESTIONS.find(scan) if self.is_question else [])
        self.command = max(found, key=lambda match: match.stop - match.start, default=None)
        self.cues = self._take_cues()
        scan.consumed -= self._in_names
        if situation.order.id.casefold() in text.casefold():  # its digits are no count
            ENGLISH.picker([Thing(situation.order.id)]).ids.take(scan)
        self.mentions = self._take_mentions()
        self.numbers = read_numbers(scan)
        self._kinds = {cue.value for cue in self.cues}

    @cached_property
    def option_words(self) -> frozenset[str]:
        """Those of the variants of the items that are named or, if none is, of any item."""
        order, named = self.situation.order, {line for mention in self.mentions for line in mention.lines}
        return self.situation.option_words([line for line in order.lines if line.id in named] or order.lines)

    def has(self, *kinds: Cue | Reason) -> bool:
        return not self._kinds.isdisjoint(kinds)

    def find(self, *kinds: Cue | Reason) -> list[Match[Cue | Reason]]:
        return [cue for cue in self.cues if cue.value in kinds]

    def is_explained(self, *kinds: Cue | Reason, words: Collection[str] = ()) -> bool:
        """Whether there is nothing here but these kinds of cue, these words, filler and consumed tokens."""
        left = (word for index, word in enumerate(self.scan.words) if index not in self.scan.consumed)
        return self._kinds <= {*kinds, Cue.IDIOM} and all(word in FILLER or word in words for word in left)

    def only_asks(self) -> bool:
        """A question is a request only where "can I" or the like leads straight to the verb."""
        if not (self.is_question or self.has(Cue.MAY_I, Cue.WHAT_IF)):
            return False
        verbs = self.find(Cue.RETURN, Cue.BILLING, Cue.CANCEL, Cue.CANCEL_RETURN)
        words = self.scan.words
        names = {word for mention in self.mentions for word in words[mention.start : mention.stop]}
        requests = any(
            opener.stop <= verb.start and {*words[opener.stop : verb.start]} - names <= _BEFORE_A_REQUEST
            for opener in self.find(Cue.MAY_I)
            for verb in verbs
        )
        return self.has(Cue.WHAT_IF) or not requests or words.count("?") > 1

    def in_one_clause(self, first: Span, second: Span) -> bool:
        start, stop = min(first.stop, second.stop), max(first.start, second.start)
        return _CLAUSE_ENDS.isdisjoint(self.scan.words[start:stop])

    def is_unknown(self, index: int) -> bool:
        word = self.scan.word(index)
        return word.isalpha() and word not in PLAIN and index not in self.scan.consumed

    def names_other_thing(self, start: int) -> bool:
        """Whether the noun phrase at a position is neither an item of the order nor a part of one."""
        scan = self.scan
        while scan.word(start) in DETERMINERS or scan.word(start) in ("for", "on", "of", "me", "one", "two"):
            start += 1
        stop = start
        while self.is_unknown(stop) and not scan.word(stop).endswith(("ly", "either", "anyway")):
            stop += 1
        is_item = any(start <= mention.start <= stop for mention in self.mentions)
        return stop > start and not is_item and PARTS_AND_QUALITIES.isdisjoint(scan.words[start:stop])

    def is_place(self, index: int) -> bool:
        """As "jacket" is in "too big under the jacket", or in "the hat that came with the jacket"."""
        lead = index - 1 - (self.scan.word(index - 1) in DETERMINERS)
        came_with = self.scan.word(lead) == "with" and self.scan.word(lead - 1) in _CAME
        return came_with or self.scan.word(lead) in _PREPOSITIONS

    def take_positions(self, count: int, *, bare: bool) -> list[Match[int]]:
        """Indexes into a numbered list: "the second one", "item 2". With `bare`, "2" alone is one too."""
        scan = self.scan
        numbers = [(number.start, number.stop, number.whole or 0, number.ordinal) for number in self.numbers]
        numbers += [
            (index, index + 1, count, True) for index, word in enumerate(scan.words) if word == "last"
        ]
        found: list[Match[int]] = []
        for start, stop, value, is_ordinal in sorted(numbers):
            before, after = scan.word(start - 1), scan.word(stop)
            ends = not after[-1:].isalnum() or after in _AFTER_A_POSITION
            if start in scan.consumed:
                continue
            if is_ordinal and (after == "one" or after in _LISTED):
                found.append(Match(value - 1, start, stop + 1))
            elif is_ordinal:
                found += [Match(value - 1, start, stop)] if ends and before in ("", "the", "and") else []
            else:
                continues = before in ("and", "&", ",") and found and found[-1].stop == start - 1
                opens = bare and before in ("", "(", "just", "only", "dispute", "return")
                if before in _BEFORE_A_POSITION or (
                    ends and (continues or (opens and scan.word(start).isdigit()))
                ):
                    found.append(Match(value - 1, start, stop))
        scan.consume(*found)
        return found

    def _take_cues(self) -> list[Match[Cue | Reason]]:
        """A negated cue is dropped, except that "don't return it" retracts and "not my charge" complains."""
        scan = self.scan
        cues: list[Match[Cue | Reason]] = []
        explained = []
        if scan.word(0) == "no" and not scan.word(1).isalnum():  # it answers the desk, and negates nothing
            scan.consume(range(1))
        for cue in CUES.take(scan):
            negation = negation_of(scan, cue.start)
            if negation is None or cue.value in (Cue.BILLING, Cue.PAYMENT):
                cues.append(cue)
            elif cue.value is Cue.RETURN:
                cues.append(Match(Cue.RETRACT, cue.start, cue.stop))
            elif cue.value in REASONS:
                explained.append(negation)
        scan.consume(*explained)
        return cues

    def _take_mentions(self) -> list[Mention]:
        """Items by id, name or option. A synonym or a typo is not consumed, so it is never sure."""
        scan = self.scan
        found = [Mention(named.value, named.start, named.stop) for named in self.picker.ids.take(scan)]
        counts = (index for index, word in enumerate(scan.words) if word.isdigit() and self._is_count(index))
        runs = [Mention(*run) for run in self.picker.runs(scan.words, {*scan.consumed, *counts})]
        for run, following in zip_longest(runs, runs[1:]):
            if run.start not in scan.consumed and (
                one := self._by_name(run) or self._by_option(run, following)
            ):
                found.append(self._narrowed(one))
                scan.consume(found[-1])
        for index, word in enumerate(scan.words):
            if word in PLAIN or index in scan.consumed or word in PARTS_AND_QUALITIES:
                continue
            if word.isalpha() and self._is_thing(index) and (lines := self.picker.guess(word, SYNONYMS)):
                found.append(Mention(frozenset(lines), index, index + 1, not is_plural(word)))
        return sorted(found, key=lambda match: match.start)

    def _by_name(self, run: Mention) -> Mention | None:
        names, nouns = self.picker.names, self.picker.nouns
        words = [
            word for word in self.scan.words[run.start : run.stop] if len(word) > 1 and not word.isdigit()
        ]
        words = [word for word in words if run.lines & names.get(word, set())]
        lines = run.lines.intersection(*(names[word] for word in words))
        if noun := next((word for word in reversed(words) if lines & nouns.get(word, set())), None):
            # "The lamp" is the desk lamp before it is the lamp shade.
            return Mention(lines & nouns[noun], run.start, run.stop, not is_plural(noun))
        if not (words and lines) or (run.stop - run.start == 1 and not self._is_thing(run.start)):
            return None  # "it leaks in the rain" does not name the rain jacket
        after = self.scan.word(run.stop)
        return Mention(lines, run.start, run.stop + (after in ("one", "ones")), after == "one")

    def _by_option(self, run: Mention, following: Mention | None) -> Mention | None:
        """As in "the blue one", "the red and the blue bottle", or "blue" in answer to "Which one?"."""
        scan, asked = self.scan, self.situation.unnamed
        if not any(self.picker.option_at(scan.words, index)[0] for index in range(run.start, run.stop)):
            return None
        if scan.word(run.stop) in ("one", "ones"):
            return evolve(run, stop=run.stop + 1)
        if following and {*scan.words[run.stop : following.start]} <= {"and", "the"}:
            lines = run.lines & self.picker.names.get(scan.word(following.stop - 1), set())
            return evolve(run, lines=lines) if lines else None
        return run if asked and run.lines.intersection(asked.among) else None

    def _narrowed(self, mention: Mention) -> Mention:
        """With the options that follow it: "the bottle in blue", "Trail Camera (4K, no, black)"."""
        in_brackets = self.scan.word(mention.stop) == "("
        for index, word in enumerate(self.scan.words[mention.stop :], mention.stop):
            if index < mention.stop:
                continue
            lines, size = self.picker.option_at(self.scan.words, index)
            is_option = in_brackets or index in self._in_names or word not in PLAIN
            if (
                mention.lines & lines
                and is_option
                and index not in self.scan.consumed
                and not self._is_count(index)
            ):
                mention = evolve(mention, lines=mention.lines & lines, stop=index + size)
            elif word not in _BEFORE_AN_OPTION:
                break
        return mention

    def _is_count(self, index: int) -> bool:
        before, word, after = (self.scan.word(index + step) for step in (-1, 0, 1))
        is_digit = word.isdigit() and len(word) == 1
        return is_digit and before != "size" and (after in self.picker.names or after == "of")

    def _is_thing(self, index: int) -> bool:
        before = self.scan.word(index - 1)
        return (before in _BEFORE_A_THING or not before.isalpha()) and not self.is_place(index)
