"""The codec is in `frontdesk.ports.codec`."""

from frontdesk.ports.codec import converter, dumps, loads, omitting_defaults, tagged, to_json

__all__ = ["converter", "dumps", "loads", "omitting_defaults", "tagged", "to_json"]
