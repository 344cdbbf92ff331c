"""The desk: a flow wired to a store, a clock and, if you like, a model."""

import os
from collections.abc import Callable
from types import FunctionType
from typing import Any, cast

from frontdesk.adapters.database import Database
from frontdesk.adapters.process.memory import MemoryStore
from frontdesk.adapters.process.system import RandomIdentifiers, SystemClock
from frontdesk.flows.engine.engine import Engine, TurnEvent
from frontdesk.flows.engine.example_reader import ALONE, BEFORE_A_MODEL, ExampleReader
from frontdesk.flows.engine.flow import Flow, ModelSpec
from frontdesk.flows.engine.language import Language, open_language
from frontdesk.flows.engine.settings import Settings
from frontdesk.flows.engine.setup import Setup, check_flow, check_rephrasing, wording_for
from frontdesk.ports.clock import Clock, Identifiers
from frontdesk.ports.decisions import Decisions
from frontdesk.ports.errors import SetupError, check_port
from frontdesk.ports.model import Model
from frontdesk.ports.store import Store


class Desk(Engine):
    """Answers customers' messages by running a flow. It is safe to share between threads and tasks.

    `flow` may be a function that makes the flow from the `Database` at `db`, which also keeps the sessions.
    `model` is a litellm name, `(openai_client, "name")`, a Pydantic AI or LangChain model, a `Model`, or a
    list of them to fall back through; `base_url` points the first name at an OpenAI-compatible server.
    "local", alone or first in the list, is a small sentence encoder on the CPU.
    With no model, the rules do all the reading.
    `language` is a packaged language's code, such as "es", or the path of a folder of your own.
    It is that of each session for which no other is chosen.
    """

    def __init__(
        self,
        flow: Flow[Any, Any] | Callable[[Database], Flow[Any, Any]],
        *,
        db: str | os.PathLike[str] | Database | None = None,
        store: Store | None = None,
        model: ModelSpec | None = None,
        base_url: str | None = None,
        decisions: Decisions | str | None = None,
        clock: Clock | None = None,
        ids: Identifiers | None = None,
        settings: Settings | None = None,
        on_turn: Callable[[TurnEvent], None] | None = None,
        language: str | os.PathLike[str] = "en",
    ) -> None:
        settings = settings or Settings()
        if db is not None and store is not None:
            raise SetupError("bad_store", "Give a desk a `db` or a `store`, not both.")
        if db is not None or isinstance(flow, FunctionType):
            database = db if isinstance(db, Database) else Database(db, ids=ids, clock=clock)
            flow, store = flow if isinstance(flow, Flow) else flow(database), store or database.store
        flow = cast("Flow[Any, Any]", flow)
        check_flow(flow, settings)
        if store is not None:
            check_port(store, Store)
        if isinstance(decisions, str):
            from frontdesk.adapters.decisions import open_decisions

            decisions = open_decisions(decisions)
        self.wording = wording_for(flow, open_language(language), settings.templates)
        check_rephrasing(self.wording.language, settings)
        models, local_readers = _readers(flow, model, base_url, self.wording.language)
        setup = Setup(
            flow,
            MemoryStore() if store is None else store,
            ids or RandomIdentifiers(),
            models,
            decisions,
            settings,
            self.wording,
            local_readers,
        )
        super().__init__(setup, clock or SystemClock(), on_turn)


def _readers(
    flow: Flow[Any, Any], model: ModelSpec | None, base_url: str | None, language: Language
) -> tuple[dict[str, Model], dict[str, ExampleReader]]:
    """Each step's chat model and local reader. Steps that name one model share what it knows of an outage."""
    default = model if flow.model is None else flow.model
    specs = {step: spec for step in flow.steps if (spec := flow.step_models.get(step, default)) is not None}
    if not specs:
        return {}, {}
    from frontdesk.adapters.local import is_english_only, open_local, split_local
    from frontdesk.adapters.models import open_model

    models: dict[str, Model] = {}
    local_readers: dict[str, ExampleReader] = {}
    for spec in {id(spec): spec for spec in specs.values()}.values():
        steps = [step for step in specs if specs[step] is spec]
        local, chat = split_local(spec)
        if chat is not None:  # a key meant for one provider must never be sent to another's address
            models |= dict.fromkeys(steps, open_model(chat, base_url=base_url if spec is model else None))
        if local is not None:
            least = ALONE if chat is None else BEFORE_A_MODEL
            reader = ExampleReader(open_local(local, language), least, not is_english_only(local))
            reader.prepare(flow, language)
            local_readers |= dict.fromkeys(steps, reader)
    return models, local_readers
