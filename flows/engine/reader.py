"""A reader turns words into commands, and does nothing more."""

from collections.abc import Sequence
from typing import Any, Protocol

from attrs import field, frozen

from frontdesk.flows.engine.commands import Aside, Command, Reading
from frontdesk.flows.engine.consent import Before, Source
from frontdesk.flows.engine.flow import Flow, Scene
from frontdesk.flows.engine.gateway import ModelGateway
from frontdesk.flows.engine.memory import History
from frontdesk.flows.engine.settings import Settings


class Draft(Protocol):
    """The turn, as far as a reader may use it. Neither method changes anything."""

    async def scene(self, command: Command | None = None) -> Scene[Any, Any]: ...

    async def tried(self, commands: Sequence[Command]) -> str: ...


@frozen
class ReadRequest:
    flow: Flow[Any, Any]
    text: str
    scene: Scene[Any, Any]
    history: History
    gateway: ModelGateway
    settings: Settings
    turn: Draft
    before: Before = "understood"
    by_rules: Reading = field(factory=Reading)  # what the rules made of it, for the readers after them

    @property
    def admitted(self) -> tuple[type[Command], ...]:
        return self.flow.admitted(self.scene.state)

    def admits(self, command: Command) -> bool:
        return type(command) is Aside or type(command) in self.admitted


class Reader(Protocol):
    @property
    def name(self) -> Source: ...

    async def read(self, request: ReadRequest) -> Reading: ...
