"""The shop's answers: a TOML file of `[[answer]]`, each with its `questions` and its `text`."""

from frontdesk.adapters.files import parsers
from frontdesk.adapters.files.parsers import Context
from frontdesk.adapters.files.problems import FilePath, Keys, Unreadable, shown
from frontdesk.adapters.files.settings import load_settings
from frontdesk.adapters.files.shapes import Many, Shape
from frontdesk.flows.engine.faq import ShopAnswer, bare
from frontdesk.flows.engine.tools import LONGEST_STRING

MOST_ANSWERS, MOST_QUESTIONS, LONGEST_ANSWER = 200, 50, 2000


def load_answers(path: FilePath) -> tuple[ShopAnswer, ...]:
    return load_settings(path, _FILE)


def _question(value: object, _: Context) -> str:
    if len(question := parsers.text(value)) > LONGEST_STRING:
        raise Unreadable(f"{shown(value)} is longer than the limit of {LONGEST_STRING} characters.")
    if not (bare(question) and question.isprintable()):
        raise Unreadable(f"{shown(value)} must be made of words.")
    return question


def _text(value: object, _: Context) -> str:
    """Its lines are kept."""
    if not isinstance(value, str) or not value.strip():
        return parsers.text(value)
    if len(value) > LONGEST_ANSWER:
        raise Unreadable(f"{shown(value)} is longer than the limit of {LONGEST_ANSWER:,} characters.")
    return "\n".join(line.strip() and parsers.text(line) for line in value.strip().splitlines())


def _entry(questions: tuple[str, ...], text: str) -> ShopAnswer:
    if not 0 < len(questions) <= MOST_QUESTIONS:
        raise Unreadable(f"An answer has from 1 to {MOST_QUESTIONS} questions.", "questions")
    return ShopAnswer(questions, text)


def _entries(answer: tuple[ShopAnswer, ...]) -> tuple[ShopAnswer, ...]:
    if len(answer) > MOST_ANSWERS:
        raise Unreadable(f"There are more than the limit of {MOST_ANSWERS} answers.", "answer")
    owners: dict[tuple[str, ...], int] = {}
    faults: list[tuple[Keys, str]] = [
        (("answer", index, "questions"), f"{shown(question)} already has an answer, further up.")
        for index, entry in enumerate(answer)
        for question in entry.questions
        if owners.setdefault(bare(question), index) != index
    ]
    if faults:
        raise Unreadable(faults=faults)
    return answer


_FILE = Shape(_entries, {"answer": Many(Shape(_entry, {"questions": Many(_question), "text": _text}))})
