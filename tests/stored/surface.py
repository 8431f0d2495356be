"""The product's parameters and options as plain data, to be set against a release's."""

import inspect
from itertools import takewhile

import click


def parameters(function):
    """As a signature has them, with `=` after each that has a default and `*` before the keywords."""
    written = []
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.KEYWORD_ONLY and not any(name.startswith("*") for name in written):
            written.append("*")
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        written.append(stars + each.name + "=" * (each.default is not each.empty))
    return [name for name in written if name != "self"]


def takes_the_calls_of(now, released):
    """Whether every call that the `released` parameters took is still taken."""
    was_required = [name for name in released if name[0] != "*" and name[-1] != "="]
    return (
        _positional(now)[: len(_positional(released))] == _positional(released)
        and all(name in now or f"{name}=" in now for name in released if name != "*")
        and all(name in was_required for name in now if name[0] != "*" and name[-1] != "=")
    )


def _positional(written):
    return [name.rstrip("=") for name in takewhile(lambda name: name[0] != "*", written)]


def commands(group, path="analyze"):
    """Each command with its options, as `--flag`, `--name=`, `--name=CHOICE` or `--repeated=...`."""
    context = click.Context(group)
    found = {path: [text for each in group.params for text in _spellings(each)]}
    for name in group.list_commands(context) if isinstance(group, click.Group) else ():
        found |= commands(group.get_command(context, name), f"{path} {name}")
    return found


def _spellings(option):
    if isinstance(option, click.Argument):
        return []
    if option.is_flag:
        return [*option.opts, *option.secondary_opts]
    values = [*getattr(option.type, "choices", [""]), *["..."] * option.multiple]
    return [f"{name}={value}" for name in option.opts for value in values]
