"""The address form: what is copied from an address on record, and what is still to be asked.

What the customer has said is held by the fields of `ChangeAddress`. A part may also be `KEEP`, or empty to be
left out, so that no button has to hold a street.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial

from attrs import asdict, evolve, frozen

from frontdesk.domain.orders import Address
from frontdesk.domain.words import order_key
from frontdesk.flows import Command, Private, Say
from frontdesk.flows.engine.parts import Country
from frontdesk.flows.engine.tools import MASK
from frontdesk.flows.jobs import Choice, Question, Thing
from frontdesk.flows.support.addresses.parsing import Parser, Parts, Words, has_road, is_same_street
from frontdesk.flows.support.addresses.post import Post, iso_code, plain, post_of
from frontdesk.flows.support.amending import Amend
from frontdesk.flows.support.replies import shown
from frontdesk.flows.support.shop import OrderCase

KEEP = "="
_ASKED = ("line1", "line2", "city", "region", "postal_code")
_MOST_OFFERED = 5  # of the other orders' addresses


@frozen(slots=False)
class Form:
    case: OrderCase
    command: Callable[..., Command]

    @property
    def present(self) -> Address:
        return self.case.account.ship_to or Address()

    @property
    def post(self) -> Post:
        return post_of(self.present.country)

    @cached_property
    def parser(self) -> Parser:
        return Parser(self.post, Words.of(self._listed))

    @cached_property
    def others(self) -> Mapping[str, Address | None]:
        """Where the customer's other orders go, once the plan's earlier requests are made."""
        planned = {
            agreement.account: agreement.terms.change.address
            for agreement in self.case.earlier
            if isinstance(agreement.terms, Amend) and agreement.terms.change.address
        }
        return {key: planned.get(key, order.ship_to) for key, order in self.case.others.items()}

    def base(self, same_as: str | None) -> Address | Say:
        """The address that supplies what is not said, or why there is none."""
        known = {
            order_key(key): it for key, it in {**self.others, self.case.account.id: self.present}.items()
        }
        if (key := order_key(same_as or self.case.account.id)) not in known:
            return Say("not_your_order")
        return known[key] or Say("address_none_to_copy")

    def merged(self, earlier: Parts, said: Parts) -> Parts:
        """Another street or another order begins another address, which keeps no flat or town of the last."""
        said = {part: " ".join(value.split()) for part, value in said.items()}
        said = {part: value for part, value in said.items() if value or part in _ASKED[1:]}
        if "line1" in said and said["line1"] != KEEP and (typed := self._taken_apart(said)):
            del said["line1"]
            said |= typed
        base = self.base(earlier.get("same_as"))
        before = base.line1 if "same_as" in earlier and isinstance(base, Address) else ""
        before = earlier.get("line1", before)
        is_street = self.parser.fits("line1", before)
        is_another = is_street and not is_same_street(before, said.get("line1", before))
        if is_another or said.get("same_as", earlier.get("same_as")) != earlier.get("same_as"):
            return said
        return said if earlier.keys() == {"line1"} and before != KEEP and not is_street else earlier | said

    def filled_in(self, said: Parts, base: Address) -> Address:
        """A part that is not said is copied, unless a part before it has made it doubtful."""
        old = asdict(base)
        new = {part: old[part] if value == KEEP else value for part, value in said.items() if part in old}
        if re.fullmatch(r"\d+\w?", new.get("line2", "")) and len(re.findall(r"\d+", base.line2)) == 1:
            new["line2"] = re.sub(r"\d+\w?", new["line2"], base.line2)  # "641" for "Suite 394"
        is_same_town = plain(new.get("city", base.city)) == plain(base.city)
        stays = is_same_street(new.get("line1", base.line1), base.line1) and is_same_town
        has_code = bool(base.postal_code) and plain(new.get("postal_code", "")) == plain(base.postal_code)
        is_form = KEEP in said.values() and "line2" not in said  # each further part is then asked for
        if "same_as" in said or (stays and not is_form and new.keys() - {"country"}):
            copied = {*_ASKED}
        else:
            copied = {"line2"} if said.get("line1") == KEEP else set()
            copied |= {"city", "region"} if is_same_town and (has_code or "city" in new) else set()
        if "same_as" not in said and not {*map(said.get, ("line1", "city", "postal_code"))} & {None, KEEP}:
            copied -= {"line2"}  # a whole address has none unless it says so
        address = Address(**{part: old[part] for part in copied} | new)
        street, _, end = address.line1.lower().rpartition(f" {address.city.lower()}")
        if not end and has_road(street.rpartition(" ")[2]) and street[0].isdigit():
            address = evolve(address, line1=address.line1[: len(street)])  # "5 Birch Road Salem"
        region = address.region
        if "region" not in said and not (region and self.post.is_code(address.postal_code, region)):
            is_wanted = "region" in self.post.required or base.region
            if is_wanted and "postal_code" in said and ("line1" in said or not region):
                region = self.post.region_of(address.postal_code, like=base.region) or region
        country = new.get("country", base.country)
        is_home = self.post.code and (iso_code(country) or country.upper()) == self.post.code
        return evolve(address, region=region, country="" if is_home else country)

    def question(self, said: Parts, address: Address) -> Question | None:
        """About the first part that is wrong or lacking. What the shop has on record is not doubted."""
        post, values = self.post, asdict(address)
        country = Country(post.code) if post.code else self.present.country
        for part in _ASKED:
            if said.get(part, KEEP) not in (KEEP, "") and not self.parser.fits(part, values[part]):
                name = "code" if part == "postal_code" and post.example else part
                why = Say(f"address_bad_{name}", country=country, example=post.example)
                return self._asking(part, address, why)
        code, is_typed = address.postal_code, {*map(said.get, ("region", "postal_code"))} - {None, KEEP, ""}
        if is_typed and post.is_code(code) and not post.is_code(code, address.region):
            return self._asking("postal_code", address, Say("address_code_elsewhere", region=address.region))
        for part in _ASKED:
            is_usual = part != "line2" and part not in said and getattr(self.present, part)
            is_optional = is_usual and "same_as" not in said and not ("postal_code" in said and address.city)
            if not values[part] and (part in post.required or part == "line1" or is_optional):
                now = Say("address_now", address=shown(self.present), country=country)
                return self._asking(part, address, *[now] * (not said))
        return None

    def correction(self, text: str) -> Command | None:
        """What a message changes in a quoted address, if that is all that it says."""
        parts = self._parts("line1", text)
        return self.command(**parts) if parts and has_road(parts.get("line1", "road")) else None

    def _asking(self, part: str, address: Address, *says: Say) -> Question:
        is_moving = part == "postal_code" and plain(address.city) != plain(self.present.city)
        choices = [*self._choices(part, may_keep=not is_moving)]
        ask = Say(f"ask_address_{part}")
        return Question([*says, ask], choices, fills=part, reads=partial(self._read, part, choices))

    def _choices(self, part: str, *, may_keep: bool) -> Iterator[Choice]:
        if part == "line1":
            offered = {
                plain(shown(evolve(address, country=""))): (key, address)
                for key, address in reversed([*self.others.items()])
                if address and address.line1 and post_of(address.country).code == self.post.code
            }
            offered.pop(plain(shown(evolve(self.present, country=""))), None)
            for key, address in [*offered.values()][::-1][:_MOST_OFFERED]:
                yield self._label("address_of_order", shown(address), order=key), self.command(same_as=key)
        if may_keep and (value := getattr(self.present, part)):
            yield self._label("address_keep", value), self.command(**{part: KEEP})
        if part == "line1" and self.present.line2:
            yield self._label("address_without", self.present.line2), self.command(line2="")
        if part != "line1" and part not in self.post.required:
            yield Say("address_skip"), self.command(**{part: ""})

    def _label(self, template: str, value: str, **values: str) -> Private:
        text, stored = (self.case.word(Say(template, value=it, **values)) for it in (value, MASK))
        return Private(text, stored=stored)

    def _read(self, part: str, choices: Sequence[Choice], text: str) -> Command | None:
        """What a message says, if it is wholly an answer."""
        meanings = {plain(self.case.word(label)): command for label, command in choices}
        for name, value in (("keep", KEEP), ("skip", "")):
            if (command := self.command(**{part: value})) in meanings.values():
                meanings |= dict.fromkeys(map(plain, self._listed(name).split(",")), command)
        if plain(text) in meanings:
            return meanings[plain(text)]
        if part == "line1" and (key := self._order_named(text)):
            return self.command(same_as=key)
        return self.command(**parts) if (parts := self._parts(part, text)) else None

    def _parts(self, asked: str, text: str) -> Parts:
        """None unless the text is surely some of an address, which "2 tents missing" is not."""
        parts, is_whole = self.parser.parts(text, asked)
        fit = [self.parser.fits(part, value) for part, value in parts.items() if part in _ASKED]
        name = parts.get("line1") or parts.get("city", "")
        is_loose = len(parts) == 1 and " " in name and name[1:].islower() and not has_road(name)
        return parts if is_whole and not is_loose and (all(fit) or fit.count(True) > 1) else {}

    def _order_named(self, text: str) -> str | None:
        """As in "the same as order 1002" or "my Boston address". A town by itself is none."""
        around = {*map(plain, self._listed("order").split()), *self.parser.words.courtesy}
        rest = " ".join(word for word in text.split() if plain(word) not in around)
        towns = {key: address.city for key, address in self.others.items() if address}
        if rest:
            things = [Thing(key, options=[town] * (rest != text)) for key, town in towns.items()]
            choice = None if rest.isdecimal() and len(rest) < 3 else self.case.picker(things).choose(rest)
            keys = sorted(set().union(*choice.named)) if choice and choice.manner == "these" else []
        else:
            keys = [*towns] if len(text.split()) > 2 else []
        return keys[0] if len({self.others[key] for key in keys}) == 1 else None

    def _taken_apart(self, said: Parts) -> Parts:
        """`line1` may hold a flat too, or the whole address. A part that is given by itself comes first."""
        typed, _ = self.parser.parts(said["line1"])
        lines = [line for line in (typed.get("line2"), said.get("line2")) if line]
        if "city" in typed and "city" in said and plain(typed["city"]) != plain(said["city"]):
            lines.append(typed["city"])  # a district, or the name of a building
        if len(lines) > 1 and plain(lines[0]) in plain(lines[1]):
            del lines[0]
        own = {part: value for part, value in said.items() if value and part != "line1"}
        return typed and typed | own | ({"line2": ", ".join(lines)} if lines else {})

    def _listed(self, name: str) -> str:
        return self.case.word(Say(f"address_words.{name}"))
