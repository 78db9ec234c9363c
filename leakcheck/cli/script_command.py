"""Divides the words of `leakcheck run` between leakcheck and the script."""

from dataclasses import fields
from pathlib import Path

import click

from leakcheck.settings import OutputSettings

FILE_ENDINGS = {"--html": (".html", ".htm"), "--rows": (".csv",)}


class ScriptCommand(click.Command):
    """Takes its own options before the script's name, and after it where they cannot be the script's."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {flag: param for param in self.params if isinstance(param, click.Option) for flag in param.opts}
        start = _script_position(args, options)
        if start is None:
            return super().parse_args(ctx, args)
        before, script, after = args[:start], args[start], args[start + 1 :]
        end = after.index("--") if "--" in after else len(after)
        typed = {word.partition("=")[0] for word in before}
        free = {flag: option for flag, option in options.items() if flag not in typed}
        ours, theirs = _divided(after[:end], free, script)
        return super().parse_args(ctx, [*ours, *before, script, *theirs, *after[end + 1 :]])


def _script_position(args: list[str], options: dict[str, click.Option]) -> int | None:
    position = 0
    while position < len(args) and args[position].startswith("-"):
        option = options.get(args[position])
        position += 2 if option and not option.is_flag else 1
    return position if position < len(args) else None


def _divided(words: list[str], options: dict[str, click.Option], script: str) -> tuple[list[str], list[str]]:
    """Our options among the words after the script's name, and the script's own arguments."""
    source = Path(script).read_bytes() if Path(script).is_file() else b""
    ours, theirs = [], list(words)
    for position in reversed(range(len(words))):
        flag, equals, value = words[position].partition("=")
        option = options.get(flag)
        length = 1 if equals or (option and option.is_flag) else 2
        value = value if equals else "".join(words[position + 1 : position + length])
        if option is None or not _suits(option, flag, value):
            continue
        del options[flag]  # an earlier one is the script's
        is_repeated = any(word.partition("=")[0] == flag for word in words[:position])
        if not is_repeated and any(f"{quote}{flag}{quote}".encode() in source for quote in "'\""):
            raise click.UsageError(
                f"both leakcheck and {script} take {flag}. "
                f"Put it before {script} if it is for leakcheck, or after `--` if it is for the script."
            )
        ours += words[position : position + length]
        del theirs[position : position + length]
    return ours, theirs


def _suits(option: click.Option, flag: str, value: str) -> bool:
    """Whether an option after the script's name, with this value, is likely meant for leakcheck."""
    if isinstance(option.type, click.Choice):
        return value in option.type.choices
    if flag in FILE_ENDINGS:
        return value.lower().endswith(FILE_ENDINGS[flag])
    return option.name in {each.name for each in fields(OutputSettings)}
