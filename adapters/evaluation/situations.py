"""A file for decision providers: lines that define questions, then situations with their right answers."""

from attrs import frozen

from frontdesk.adapters.evaluation.lines import listed, read_lines
from frontdesk.adapters.files import parsers
from frontdesk.adapters.files.parsers import Context
from frontdesk.adapters.files.problems import FilePath, Report, Unreadable, hint, shown
from frontdesk.adapters.files.shapes import Shape, by_name
from frontdesk.flows.engine.memory import as_prompt
from frontdesk.flows.hotel.advice import topic_question
from frontdesk.ports.decisions import Choice, Query, Score, YesNo

Answer = str | int | bool  # an option, a level, or yes or no


@frozen
class Situation:
    line: int
    name: str
    question: Query
    text: str
    answer: Answer


def load_situations(path: FilePath, encoding: str | None = None) -> list[Situation]:
    """Raises `FileProblems`, which names the bad lines."""
    report, questions = Report(path), _Questions()
    lines = read_lines(report, questions.read, encoding, float)
    situations = [Situation(line, *labelled) for line, labelled in lines if labelled is not None]
    report.close()
    if not situations:
        raise report.fatal("It defines questions, but holds no situation.")
    return situations


class _Questions:
    def __init__(self) -> None:
        self._known: dict[str, Query] = {}
        self._definition = Shape(
            self._define,
            {"question": parsers.text, "ask": parsers.text},
            {
                "options": by_name(parsers.text, parsers.text),
                "levels": listed(parsers.text),
                "examples": by_name(parsers.text, listed(parsers.text)),
            },
            extras=True,
        )
        self._situation = Shape(
            self._label,
            {"question": parsers.text, "situation": _as_text, "answer": lambda value, _: value},
            extras=True,
        )

    def read(self, record: object, context: Context) -> tuple[str, Query, str, Answer] | None:
        defines = isinstance(record, dict) and "ask" in record
        return self._definition(record, context) if defines else self._situation(record, context)

    def _define(
        self,
        question: str,
        ask: str,
        options: dict[str, str] | None = None,
        levels: tuple[str, ...] | None = None,
        examples: dict[str, tuple[str, ...]] | None = None,
    ) -> None:
        if question in self._known:
            raise Unreadable(f"{shown(question)} is defined twice.", "question")
        given = [answers for answers in (options, levels) if answers is not None]
        if len(given) > 1 or any(len(answers) < 2 for answers in given):
            raise Unreadable("Give two or more options, two or more levels, or neither for a yes or no.")
        for option in examples or ():
            if option not in (options or ()):
                raise Unreadable(
                    f"{shown(option)} is not an option.{hint(option, options or ())}", "examples"
                )
        if not options:
            self._known[question] = Score(ask, levels) if levels else YesNo(ask)
        elif not examples and Choice(ask, options) == topic_question():
            self._known[question] = topic_question()  # as the hotel flow asks it, with its examples
        else:
            self._known[question] = Choice(ask, options, examples=examples or {})

    def _label(self, question: str, situation: str, answer: object) -> tuple[str, Query, str, Answer]:
        if question not in self._known:
            raise Unreadable(f"No earlier line defines {shown(question)}.{hint(question, self._known)}")
        answers = _answers_to(self._known[question])
        for allowed in answers:
            if type(allowed) is type(answer) and allowed == answer:  # to Python, 1 is True
                return question, self._known[question], situation, allowed
        raise Unreadable(f"{shown(answer)} is not one of {as_prompt(answers)}.", "answer")


def _answers_to(question: Query) -> list[Answer]:
    match question:
        case Choice(options=options):
            return [*options]
        case Score(levels=levels):
            return [*range(len(levels))]
    return [True, False]


def _as_text(value: object, _: Context) -> str:
    """Anything but text is sent as JSON, as the flows send theirs."""
    return value if isinstance(value, str) else as_prompt(value)
