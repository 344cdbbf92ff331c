"""Guests who only press buttons."""

from random import Random

import pytest
from attrs import evolve

from frontdesk.domain.cancellation import CancellationRule
from frontdesk.flows import Aside
from frontdesk.flows.engine.language import open_language
from frontdesk.flows.engine.parts import Buttons, Cards, Table
from tests.flows.hotel.lobby import ALDER, KESTREL, TARIFF, Guest, booked, desk_for

LANGUAGES = ("en", "es", "de")
TERMS = evolve(TARIFF, guest_details=("party",), cancellation=CancellationRule(7, 10))


class Presser:
    def __init__(self, language, tariff=TERMS):
        self.desk = desk_for(tariff=tariff, language=language)
        self.sentences = open_language(language).sentences("hotel")
        self.reply = self.desk.send("main", Aside("greet"))

    @property
    def buttons(self):
        groups = [part.buttons for part in self.reply.parts if isinstance(part, Buttons)]
        cards = [card for part in self.reply.parts if isinstance(part, Cards) for card in part.cards]
        return [*(button for group in groups for button in group), *(card.button for card in cards)]

    def press(self, button):
        self.reply = self.desk.send("main", self.desk.command(**button.command), reply_to=self.reply.offer)
        return self.reply

    def by_label(self, *names):
        for name in names:
            label = self.sentences.get(f"button.{name}", name)
            self.press(next(button for button in self.buttons if button.label == label))
        return self.reply

    def by_command(self, **arguments):
        return self.press(next(button for button in self.buttons if button.command["arguments"] == arguments))


@pytest.mark.parametrize("language", LANGUAGES)
def test_buttons_alone_search_correct_compare_book_cancel_and_end(language):
    guest = Presser(language)
    guest.by_label("calendar")
    guest.by_command(point="calendar", about=["2027-12-01"])
    guest.by_command(point="calendar", about=["2028-01-01"])
    guest.by_command(check_in="2028-01-30")
    guest.by_command(nights=3)
    guest.by_command(max_nightly="500.00")
    guest.by_label("suite", "free wifi")
    guest.by_command(centre_miles="10")
    guest.by_label("change", "change_amenities", "indoor pool", "change", "change_distance", "any_distance")
    guest.by_label("change", "change_dates", "calendar")
    guest.by_command(check_in="2028-01-20")
    guest.by_label("calendar")
    guest.by_command(point="calendar", about=["2028-02-01"])
    assert guest.by_command(check_out="2028-02-04").state == {
        "check_in": "2028-01-20",
        "check_out": "2028-02-04",
        "min_nightly": None,
        "max_nightly": "500.00",
        "room": "suite",
        "amenities": ["free wifi", "indoor pool"],
        "airport_miles": None,
        "centre_miles": None,
    }
    guest.by_label("search", "change", "change_amenities")
    guest.by_command(drop=["indoor pool"])
    reply = guest.by_label("search", "compare", KESTREL, ALDER, "on_distance")
    (table,) = [part for part in reply.parts if isinstance(part, Table)]
    assert ([title.partition(" ")[2] for title in table.header[1:]], len(table.rows)) == ([KESTREL, ALDER], 2)

    guest.by_command(hotel=KESTREL)
    guest.by_command(party=2)
    assert booked(guest.by_label("yes_book")) == [KESTREL]
    (outcome,) = guest.by_label("cancel", "yes_cancel").outcomes
    assert outcome.status == "cancelled"
    goodbye = open_language(language).sentences("engine")["goodbye"]
    assert guest.by_label("end").text.endswith(goodbye)
    assert outcome.id in guest.reply.text


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_reply_has_a_button_and_no_button_is_refused(language):
    guest, chance, steps = Presser(language), Random(language), set()
    engine = open_language(language).sentences("engine")
    refusals = [engine[name][:20] for name in ("not_now", "nothing_to_answer", "stale_offer", "unclear")]
    for _ in range(500):
        # A person would need an address to write to, which must be typed.
        buttons = [button for button in guest.buttons if button.command["arguments"] != {"kind": "person"}]
        onward = [button for button in buttons if button.command["name"] != "aside"]
        reply = guest.press(chance.choice(onward if onward and chance.random() < 0.9 else buttons))
        assert not any(refusal in reply.text for refusal in refusals), reply.text
        assert guest.buttons, reply.text
        steps.add(reply.step)
    assert steps >= {"dates", "budget", "room", "amenities", "distance", "review", "results", "done"}


def test_the_calendar_offers_only_days_that_can_be_booked():
    guest = Presser("en", evolve(TARIFF, limits=evolve(TARIFF.limits, min_nights=2, max_nights=3)))
    guest.by_label("calendar")
    assert guest.buttons[0].label == "Fri July 16"
    guest.by_label("Fri July 16")
    assert [button.label for button in guest.buttons[:-1]] == ["2 nights", "3 nights"]
    guest.by_label("calendar")
    assert [button.label for button in guest.buttons] == ["Sun July 18", "Mon July 19"]


def test_a_number_typed_under_a_menu_is_not_a_value_button(desk):
    guest = Guest(desk, "menu").at("distance")
    assert guest.say("zork", "5", "airport").state["airport_miles"] == "5"
