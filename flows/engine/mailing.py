"""Writing to a customer by email, where the flow has a postbox and knows their address."""

from hashlib import sha256
from typing import Any

from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.flow import Flow, Scene
from frontdesk.flows.engine.parts import Say, Says, masked, plain
from frontdesk.ports.effects import Outcome
from frontdesk.ports.mail import Mail


async def write_to_customer(
    flow: Flow[Any, Any], scene: Scene[Any, Any], key: str, subject: str, body: str, **values: object
) -> None:
    """`subject` and `body` name templates. It may be repeated under that key."""
    if flow.postbox is not None and (contact := flow.contact(scene)) is not None:
        worded = (scene.wording(Say(name, order=contact.about, **values)) for name in (subject, body))
        await call(flow.postbox.post, key, Mail(contact.email, *worded), scene.now)


async def confirm(
    flow: Flow[Any, Any], scene: Scene[Any, Any], made: Outcome, key: str, *, mails: bool
) -> None:
    """Mail what a yes has done. Later mail about the account is in the same language, and repeats nothing."""
    if flow.postbox is None or (contact := flow.contact(scene)) is None:
        return
    says = flow.news_of(made, scene)
    if mails:
        told = plain(scene.wording.parts(says)) or made.summary
        mail = ("confirmation_subject", "confirmation_mail")
        await write_to_customer(flow, scene, key, *mail, id=made.id, told=told)
    if flow.notices is not None:
        language, mark = scene.wording.language.code, mark_of(as_kept(says, scene))
        await call(flow.notices.confirmed, made, contact.about, language, mark)


def as_kept(says: Says, scene: Scene[Any, Any]) -> str:
    return plain(scene.wording.parts(map(masked, says)))


def mark_of(words: str) -> str:
    """It tells whether the same has been said before."""
    return sha256(words.encode(errors="surrogatepass")).hexdigest()[:32]
