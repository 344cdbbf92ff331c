"""Writing to a customer by email, where the flow has a postbox and knows their address."""

from typing import Any

from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.flow import Flow, Scene
from frontdesk.flows.engine.parts import Say
from frontdesk.ports.mail import Mail


async def write_to_customer(
    flow: Flow[Any, Any], scene: Scene[Any, Any], key: str, subject: str, body: str, **values: object
) -> None:
    """`subject` and `body` name templates. It may be repeated under that key."""
    if flow.postbox is not None and (contact := flow.contact(scene)) is not None:
        worded = (scene.wording(Say(name, order=contact.about, **values)) for name in (subject, body))
        await call(flow.postbox.post, key, Mail(contact.email, *worded), scene.now)
