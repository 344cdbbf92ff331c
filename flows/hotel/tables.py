"""The list of results, and the table that compares them. Each is shown when it is asked for."""

from datetime import date
from decimal import Decimal

from frontdesk.domain.comparison import ASPECTS, compare_hotels
from frontdesk.domain.money import Money
from frontdesk.flows.engine.commands import Aside
from frontdesk.flows.engine.parts import Button, Buttons, Card, Cards, Count, Part, Say, Says, Table
from frontdesk.flows.engine.wording import Wording
from frontdesk.flows.hotel.commands import Book, Clarify, Compare, Search
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.found import among
from frontdesk.flows.hotel.state import Comparing, Results
from frontdesk.flows.hotel.summary import book_button, button, miles, rooms_of, stay_values


def listing(results: Results, scene: HotelScene) -> Says:
    wishes, by_name, page = scene.state.wishes, scene.facts.inventory.by_name, results.page
    cards, wording, label = [], scene.wording, scene.wording(Say("button.book"))
    for listed in page:
        hotel = by_name.get(listed.name)
        detail = hotel and Say(
            "card_detail", airport=miles(hotel.airport_miles), centre=miles(hotel.centre_miles)
        )
        cards.append(
            Card(
                listed.number,
                listed.name,
                wording(listed.total),
                wording(detail or ""),
                Button.of(label, Book(listed.name)),
            )
        )
    first, last = page[0].number, page[-1].number
    says: list[Say | Part] = [
        Say(
            "results", hotels=Count(results.found, "hotel"), room=rooms_of(wishes), **stay_values(wishes.stay)
        ),
        Cards(tuple(cards)),
    ]
    buttons = [button(scene, "compare", Clarify("which_two"))] if len(page) > 1 else []
    if first > 1:
        buttons.append(button(scene, "previous", Search("previous")))
    if last < results.found:
        buttons.append(button(scene, "more", Search("next")))
    if len(page) < results.found:
        says.append(Say("page" if last < results.found else "last_page", first=first, last=last))
    question = "book_this" if results.found == 1 else "ask_which" if scene.state.results else "ask_results"
    buttons += [button(scene, "change", Clarify("what_to_change")), button(scene, "end", Aside("goodbye"))]
    return [*says, Say(question), Buttons(tuple(buttons))]


def comparison(results: Results, scene: HotelScene) -> Says:
    inventory, criteria = scene.facts.inventory, scene.state.wishes.criteria
    if not (found := among(results.compared, results, scene)):
        return listing(results, scene)
    shown, hotels = zip(*found, strict=True)
    rows = compare_hotels(
        hotels, results.aspect, criteria.room, criteria.stay, inventory.tariff, criteria.rooms
    )
    wording, is_ours = scene.wording, results.aspect in ("price", "distance")
    table = Table(
        ("", *(f"{listed.number}. {listed.name}" for listed in shown)),
        tuple(
            (_label(row.label, is_ours, wording), *(_cell(cell, wording) for cell in row.cells))
            for row in rows
        ),
        tuple(range(1, len(shown) + 1)),
    )
    buttons = (
        *(book_button(scene, listed.name) for listed in shown),
        *(button(scene, f"on_{on}", Compare(results.compared, on)) for on in ASPECTS if on != results.aspect),
        button(scene, "back", Search()),
    )
    question = "ask_compare_again" if isinstance(scene.state.phase, Comparing) else "ask_compare"
    return [Say(f"compare_{results.aspect}"), table, Say(question), Buttons(buttons)]


def _label(label: date | str, is_ours: bool, wording: Wording) -> str:
    """The other rows are named by the catalog or the tariff."""
    if isinstance(label, date):
        return wording.language.formats.weekday(label)
    return wording(Say(f"row.{label}")) if is_ours and f"row.{label}" in wording else label


def _cell(cell: Money | Decimal | bool, wording: Wording) -> str:
    if isinstance(cell, bool):
        return wording(Say("label.has")) if cell else "-"
    return wording(miles(cell) if isinstance(cell, Decimal) else cell)
