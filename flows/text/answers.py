"""Reading a no and the asides, by the grammars of a language's `answers.toml`. Neither spends anything."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from frontdesk.flows.text.consent_grammar import ConsentGrammar, folded_rules
from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import CLAUSE_MARKS, Scan, words_of

# In order of precedence: "thanks, bye" is a goodbye.
ASIDES = ("person", "start_over", "never_mind", "repeat", "help", "goodbye", "thanks", "greet")
_LONGEST_ANSWER = 60  # tokens
_LONGEST_ASIDE = 40
_LONGEST_OPENING = 4  # of a question


class Answers:
    def __init__(self, data: Mapping[str, Any], consent: ConsentGrammar) -> None:
        parts = folded_rules(data.get("parts", {}))
        self._no = Grammar(folded_rules(data["no"]), parts)
        self._asides = Grammar(folded_rules(data["asides"]), parts)
        self._question = Grammar(folded_rules({"opens": data.get("question", "@nothing")}), parts)
        self._consent = consent
        lists = {name: listed.split(",") for name, listed in data["words"].items()}
        self._lists = {name: {words_of(phrase.strip()) for phrase in lists[name]} for name in lists}
        self._phrases = {name: Grammar.of_phrases(dict.fromkeys(lists[name], True)) for name in lists}
        ends = dict.fromkeys(lists.get("ends_negation", ()), False)
        self._scopes = Grammar.of_phrases(dict.fromkeys(lists["negations"], True) | ends)

    def verbs_in(self, text: str) -> set[str]:
        scan = Scan(text)
        return {scan.words[verb.start] for verb in self._listed("verbs").find(scan)}

    def is_refusal(self, text: str) -> bool:
        """One clause is enough. But a message that also agrees ("no, go ahead") or asks is no refusal."""
        scan = Scan(text)
        if len(scan.words) > _LONGEST_ANSWER:
            return False
        clauses = [_words(scan, clause) for clause in scan.clauses()]
        if not any(map(self._refuses, clauses)) or self._asks(scan, clauses):
            return False
        return not any(map(self._agrees, clauses))

    def has_a_yes(self, text: str) -> bool:
        """As a clause by itself, which no last word takes back."""
        scan = Scan(text)
        clauses = [words for clause in scan.clauses() if (words := _words(scan, clause))]
        return any(map(self._agrees, clauses)) and not any(map(self._refuses, clauses[-1:]))

    def besides_a_no(self, text: str) -> str:
        """The clauses that are neither a no nor an aside."""
        scan = Scan(text)
        said = ((scan.quote(clause), _words(scan, clause)) for clause in scan.clauses())
        return ", ".join(
            it for it, words in said if self._no.parse(words) is None and not self._asides.parse(words)
        )

    def aside(self, text: str) -> str | None:
        """The aside that a message is wholly about. "Hi, a suite please" is about a suite."""
        scan = Scan(text)
        if self._asks_to_reach_a_person(scan):
            return "person"
        if len(scan.words) > _LONGEST_ASIDE:
            return None
        parsed = [self._asides.parse(_words(scan, clause)) for clause in scan.clauses()]
        if None in parsed:
            return "person" if self._demands_a_person(scan, parsed) else None
        said = {kind for kinds in parsed for kind in kinds or ()}
        if not said & {"goodbye", "never_mind"} and self._declines(scan, said):
            return None
        return next((kind for kind in ASIDES if kind in said), None)

    def is_requesting(self, word: str) -> bool:
        return self._has("requesting", [word])

    def forbidden(self, text: str, verbs: Collection[str]) -> str | None:
        """If one of the verbs shares its clause with a "not", the message without its negation."""
        scan = Scan(text)
        clauses = [_words(scan, clause) for clause in scan.clauses()]
        with_verb = [clause for clause in clauses if any(word in verbs for word in clause)]
        if not with_verb or "?" in scan.words or not all(self._has("not", clause) for clause in with_verb):
            return None
        pieces = re.findall(r"[^\s,.!]+|[,.!]", text)
        return " ".join(
            it for it in pieces if not all(self._has("forbidding", [word]) for word in words_of(it))
        )

    def _listed(self, name: str) -> Grammar[bool]:
        return self._phrases.get(name, _NO_PHRASES)

    def _has(self, name: str, words: Sequence[str]) -> bool:
        return any((word,) in self._lists.get(name, ()) for word in words)

    def _opens_with(self, name: str, clause: Sequence[str]) -> bool:
        return any(words and tuple(clause[: len(words)]) == words for words in self._lists.get(name, ()))

    def _refuses(self, clause: Sequence[str]) -> bool:
        if self._opens_with("opens_refusal", clause):
            return True
        refusals = (self._no.parse(clause) or ()).count("refusal")
        # "Don't cancel it" holds two refusals, which cancel out.
        cancel_out = refusals > 1 and self._has("not", clause) and not self._has("no", clause[:1])
        return refusals > 0 and not cancel_out

    def _agrees(self, clause: Sequence[str]) -> bool:
        is_filler = len(clause) == 1 and self._has("acknowledgements", clause)
        return not is_filler and self._consent.plain_yes(" ".join(clause)) is not None

    def _asks(self, scan: Scan, clauses: Sequence[Sequence[str]]) -> bool:
        openings = (clause[:size] for clause in clauses for size in range(1, _LONGEST_OPENING + 1))
        return "?" in scan.words or "¿" in scan.words or any(map(self._question.parse, openings))

    def _is_negated(self, scan: Scan, index: int) -> bool:
        """Whether a token follows a negation in its clause."""
        start = index
        while start > 0 and scan.word(start) not in CLAUSE_MARKS:
            start -= 1
        cues = [cue for cue in self._scopes.find(scan) if start <= cue.start and cue.stop <= index + 1]
        return bool(cues) and cues[-1].value and cues[-1].stop <= index

    def _declines(self, scan: Scan, said: set[str]) -> bool:
        """A "no thanks" answers a question, and "no agent" asks for none; "no, start over" is an aside."""
        noes = self._listed("no").find(scan)
        return bool(noes) and (said <= {"thanks", "filler"} or self._is_negated(scan, noes[0].stop))

    def _demands_a_person(self, scan: Scan, parsed: Sequence[tuple[str, ...] | None]) -> bool:
        """One clause of several is enough ("useless, get me a manager"), unless it only names somebody."""
        return any(
            "person" in (kinds or ())
            and not self._is_negated(scan, clause.stop - 1)
            and self._has("demanding", _words(scan, clause))
            for clause, kinds in zip(scan.clauses(), parsed, strict=True)
        )

    def _asks_to_reach_a_person(self, scan: Scan) -> bool:
        """These words ask for a person whatever else the message says."""
        for verb in self._listed("reaching").find(scan):
            index = verb.stop
            while self._listed("before_staff").at(scan, index):
                index += 1
            is_meant = not self._has("not_a_request", scan.words[max(0, verb.start - 4) : verb.start])
            if self._listed("staff").at(scan, index) and is_meant and not self._is_negated(scan, verb.start):
                return True
        return False


_NO_PHRASES: Grammar[bool] = Grammar({})


def _words(scan: Scan, clause: range) -> list[str]:
    return [word for word in scan.words[clause.start : clause.stop] if word not in ("-", "¡", "¿")]
