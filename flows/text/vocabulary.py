"""A reader's word lists and rules, kept in a TOML file.

Each key of `[words]` is a set of words with spaces between them, where `<name>` includes an earlier set.
Each table `[rules.name]` is a `Grammar`, with one rule for each meaning. In a rule, `<name>` is a key of
`[parts]`, any word of a set, or any rule of a table.
"""

import tomllib
from pathlib import Path

from frontdesk.flows.text.grammar import Grammar


def load_vocabulary(path: Path) -> tuple[dict[str, frozenset[str]], dict[str, Grammar[str]]]:
    """The word sets and the grammars, each by name."""
    data = tomllib.loads(path.read_text(encoding="utf-8"))
    sets: dict[str, frozenset[str]] = {}
    for name, listed in data["words"].items():
        parts = (sets[word[1:-1]] if word[0] + word[-1] == "<>" else [word] for word in listed.split())
        sets[name] = frozenset().union(*parts)
    named = {name: " | ".join(rules.values()) for name, rules in data["rules"].items()}
    named |= {name: " | ".join(words) for name, words in sets.items()} | data.get("parts", {})
    return sets, {name: Grammar(rules, named) for name, rules in data["rules"].items()}
