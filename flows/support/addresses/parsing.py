"""Taking a typed address, or some of one, apart. Each part stays as it was typed.

The words of streets and flats are those of the address's country, whatever language the customer speaks.
"""

import re
from collections.abc import Callable, Iterator

from attrs import frozen

from frontdesk.flows.support.addresses.post import Post, iso_code, plain
from frontdesk.flows.text.words import word_set

Parts = dict[str, str]  # by the fields of `Address`

_ROADS = word_set(
    """street st avenue ave av road rd boulevard blvd lane ln drive dr way court ct place pl circle cir
    square sq terrace crescent close parkway pkwy highway hwy route trail loop row alley plaza gardens grove
    hill mews walk broadway box house cottage farm lodge hall manor calle avenida avda paseo camino carretera
    apartado rue chemin via rua postfach"""
)
_ROAD_ENDINGS = ("strasse", "str", "weg", "platz", "allee", "gasse", "damm", "ufer", "straat", "laan")
_COMPASS = word_set("n s e w ne nw se sw")
FLAT = re.compile(
    r"(?:\b(?:apt|apartment|flat|unit|suite|ste|floor|room|piso|puerta|depto|wohnung|whg)(?![a-z])"
    r"\.? ?(?:#|no\.? ?|number )?|(?<!\S)#)(?:[a-z]?-?\d[\w/-]*|[a-z]\b(?!['’.]\w))"
    r"|\b\d+(?:st|nd|rd|th) floor\b",
    re.IGNORECASE,
)
# In a sentence: a house number and a road after "to" or the like, and on to any postal code.
IN_A_SENTENCE = re.compile(
    rf"(?i)(?:(?<=\b(?:to|at|is|be) )|(?<=: ))\d[\w/-]* (?:[\w.'-]+ ){{0,4}}?(?:{'|'.join(sorted(_ROADS))})\b"
    r"(?:[^!?]{0,60}?\b\d{5}(?:-\d{4})?\b|(?=[.,]|\s*$))"
)
_MOST_WORDS = {"line1": 10, "line2": 10, "city": 6, "region": 4}


@frozen
class Words:
    """The words of the customer's language that stand around an address, each `plain`."""

    lead: frozenset[str]  # "my new address"
    link: frozenset[str]  # "is", which ends such an opening
    courtesy: frozenset[str]
    sentence: frozenset[str]  # those that show a sentence, and are in no name unless they have a capital

    @classmethod
    def of(cls, listed: Callable[[str], str]) -> "Words":
        names = ("lead", "link", "courtesy", "sentence")
        return cls(*(frozenset(map(plain, listed(name).split())) for name in names))


@frozen
class Parser:
    post: Post
    words: Words

    def fits(self, part: str, text: str) -> bool:
        """Whether the text can be this part of an address in the country."""
        if part == "postal_code":
            return self.post.is_code(text)
        if part == "region" and self.post.regions:
            return self.post.region(text) is not None
        words = text.split()
        if not 0 < len(words) <= _MOST_WORDS[part] or {*text} & {*"?!@$€£"} or self._is_sentence(words):
            return False
        if part == "line1":
            is_named = any(map(str.isalpha, FLAT.sub("", text)))
            return is_named and (_has_digit(text) or (len(words) > 1 and has_road(text)))
        return part == "line2" or (text[0].isalpha() and not any(map(_has_digit, words[:-1] or words)))

    def parts(self, text: str, asked: str = "line1") -> tuple[Parts, bool]:
        """The parts in an answer about one of them, and whether they are all that it says.

        A part that is in its place but wrong, such as a ZIP code of four digits, is among them.
        """
        pieces = [*self._pieces(text)]
        said = next((place for place, it in enumerate(pieces) if self._is_sentence(it)), len(pieces))
        typed = ", ".join(map(" ".join, pieces[:said]))
        flats = FLAT.findall(typed)
        rest = [words for piece in FLAT.sub(",", typed).split(",") if (words := piece.strip(" -").split())]
        parts = self._placed(rest, asked)
        if lines := [*flats, *filter(None, [parts.pop("line2", "")])]:
            parts["line2"] = ", ".join(lines)
        if asked == "line1" and plain(text) == plain(parts.get("postal_code", "")):
            return {}, False  # unless it is called a postal code, a number is a street that lacks its name
        is_whole = said == len(pieces)
        is_answer = parts.keys() & {asked, "line1", "line2"} or self.fits(
            "postal_code", parts.get("postal_code", "")
        )
        return (parts, is_whole) if is_answer and (is_whole or "postal_code" in parts) else ({}, False)

    def _pieces(self, text: str) -> Iterator[list[str]]:
        """The words between commas. A sentence that runs on after a postal code is a piece of its own."""
        for piece in re.split(r"[,;\n]|(?<=\d\d)[.!] (?=\D)", text):
            words = self._bare(piece.split())
            code = self._code_in(words, is_last=False) if self._is_sentence(words) else None
            cut = code[1] if code else 0
            yield from filter(None, (words[:cut], words[cut:]))

    def _placed(self, pieces: list[list[str]], asked: str) -> Parts:
        """From both ends inwards: the street, the postal code, the country, the region and the town."""
        street = self._street(pieces, asked)
        before, code, after = self._around_code(pieces)
        parts = {"line1": street, "postal_code": code}
        for name in after or before[-1:] * (len(before) > 1):
            # Georgia is a state first.
            if iso_code(name) and not self.post.region(name):
                parts["country"] = name
                (after or before).remove(name)
                break
        if after and (self.post.has_code_first or not before):
            size = 1 + any(map(self.post.region, after[1:2]))
            names, others = after[:size], before + after[size:]
        else:
            size = int(any(map(self.post.region, after[:1])))
            names, others = before + after[:size], after[size:]
        parts |= self._region(names, code, asked)
        if names and self.fits("city", names[-1]) and (asked != "region" or "region" in parts):
            parts["city"] = names.pop()
        parts["line2"] = ", ".join(names + others)
        return {} if parts["line2"] and not street else {part: text for part, text in parts.items() if text}

    def _street(self, pieces: list[list[str]], asked: str) -> str:
        """It is taken off the start of `pieces`."""
        words = pieces[0] if pieces else [""]
        first = " ".join(words)
        has_number = words[0][:1].isdigit() or (_has_digit(first) and not self._code_in(words, is_last=False))
        is_asked = asked == "line1" and not self.post.is_code(first) and self.fits("line1", first)
        if not (is_asked or (has_road(first) and has_number)):
            return ""
        if not _has_digit(first) and len(pieces) > 1 and re.fullmatch(r"\d{1,3}\w?", " ".join(pieces[1])):
            pieces[:2] = [[f"{first},", *pieces[1]]]  # "Calle Mayor, 5"
        words, stop = pieces[0], self._end_of_street(pieces[0])
        pieces[:1] = filter(None, [words[stop:]])
        return " ".join(words[:stop])

    def _around_code(self, pieces: list[list[str]]) -> tuple[list[str], str, list[str]]:
        """The pieces before the postal code, the code, and those after it."""
        names = [" ".join(piece) for piece in pieces]
        for place, words in reversed([*enumerate(pieces)]):
            if span := self._code_in(words, is_last=place >= max(len(pieces) - 2, 1)):
                before, after = " ".join(words[: span[0]]), " ".join(words[span[1] :])
                return (
                    [*filter(None, (*names[:place], before))],
                    " ".join(words[slice(*span)]),
                    [*filter(None, (after, *names[place + 1 :]))],
                )
        return names, "", []

    def _end_of_street(self, words: list[str]) -> int:
        """With no comma after it, a street ends where its town or postal code begins."""
        code = self._code_in(words[2:], is_last=False)
        if code is None or plain(words[code[0] + 1]) in ("box", "postfach", "apartado", "route", "highway"):
            return len(words)
        start, names = code[0] + 2, [*map(plain, words)]
        if code[1] + 2 < len(words) and not words[0][0].isdigit():  # "Hauptstraße 5 10115 Berlin"
            return start
        region = next((at for at in range(2, start) if self.post.region(" ".join(words[at:start]))), start)
        stop = next((at + 1 for at in range(2, region) if names[at] in _ROADS), region)
        while stop < region and names[stop] in (_ROADS | _COMPASS) - {"st"}:
            stop += 1
        return stop

    def _code_in(self, words: list[str], *, is_last: bool) -> tuple[int, int] | None:
        """Where a postal code is. Towards the end, any long number is meant as one."""
        for start in range(len(words)) if self.post.has_codes() else ():
            for stop in (start + 2, start + 1):
                if stop <= len(words) and self.post.is_code(" ".join(words[start:stop])):
                    return start, stop
        numbers = [place for place, word in enumerate(words) if _has_digit(word) and len(word) > 2]
        is_meant = is_last or (numbers and self.post.region(" ".join(words[: numbers[0]])))
        return (
            (numbers[0], numbers[-1] + 1) if numbers and is_meant and not has_road(" ".join(words)) else None
        )

    def _region(self, names: list[str], postal_code: str, asked: str) -> Parts:
        """It is taken off the end of `names`. "New York" alone is a town, unless a region is asked for."""
        post, words = self.post, names[-1].split() if names else []
        if not words:
            return {}
        is_code = len(plain(names[-1])) <= 3
        if post.region(names[-1]):
            is_region = len(names) > 1 or is_code or asked in ("region", "postal_code")
            return {"region": names.pop()} if is_region or "city" not in post.required else {}
        for start in range(1, len(words)):
            name = " ".join(words[start:])
            if post.region(name) and (len(plain(name)) <= 3 or post.is_code(postal_code, name)):
                names[-1] = " ".join(words[:start])
                return {"region": name}
        is_needed = "region" in post.required and len(names) > 1 and self.fits("city", names[-2])
        is_wrong = is_needed and (is_code or not post.is_code(postal_code))
        return {"region": names.pop()} if is_wrong or (asked == "region" and not post.regions) else {}

    def _bare(self, words: list[str]) -> list[str]:
        """Without "it is" before, or "please" after. "Not 394" says only what is wrong."""
        names, known = [*map(plain, words)], self.words
        opening = next(
            (at for at, name in enumerate(names) if name not in known.lead | known.link), len(names)
        )
        start = max((at + 1 for at in range(opening) if names[at] in known.link), default=0)
        if (
            start == 1
            and " ".join(words[:2]).istitle()
            and not (FLAT.search(" ".join(words)) or _has_digit(names[1:2]))
        ):
            start = 0  # "Es Castell"
        stop = len(words)
        while stop > start and (names[stop - 1] in known.courtesy or not names[stop - 1]):
            stop -= 1
        if names[:1] in (["not"], ["nicht"]) and _has_digit(names[1:3]) and len(names) <= 3:
            return []
        bare = words[start:stop]
        return [*bare[:-1], re.sub(r"(?<!\.\w)[.!]+$", "", bare[-1])] if bare else []

    def _is_sentence(self, words: list[str]) -> bool:
        """A name may hold any word that has a capital, as "1600 I Street" does."""
        is_named = has_road(" ".join(words)) and words[0][0].isdigit()
        return any(
            plain(word) in self.words.sentence and not (is_named and word[0].isupper()) for word in words
        )


def has_road(text: str) -> bool:
    return any(name in _ROADS or name.endswith(_ROAD_ENDINGS) for name in map(plain, text.split()))


def is_same_street(line: str, other: str) -> bool:
    """Whatever the house number."""
    names = [
        [plain(word) for word in it.split() if not re.fullmatch(r"[\d/-]+\w?,?", word)]
        for it in (line, other)
    ]
    return names[0] == names[1]


def _has_digit(text: str | list[str]) -> bool:
    return any(map(str.isdigit, "".join(text)))
