"""The rules' own text, as Markdown pages."""

from collections.abc import Iterable

from leakcheck.rules.definition import Rule


def page(rule: Rule) -> str:
    parts = [f"# {rule.name}", rule.summary, f"Family `{rule.family}`, run by `leakcheck {rule.command}`."]
    parts += [f"## {title}\n\n{body}" for title, body in rule.sections.items()]
    if rule.options:
        defaults = "\n".join(f"--threshold {rule.name}.{name}={value}" for name, value in rule.options.items())
        parts.append(f"## Defaults\n\n```text\n{defaults}\n```")
    return "\n\n".join(parts) + "\n"


def pages(rules: Iterable[Rule]) -> dict[str, str]:
    """Every page of the catalogue by file name, with an index."""
    rules = list(rules)
    index = [
        "# Rules\n",
        "`make generated` writes these pages from the rules' docstrings. `leakcheck explain RULE` prints one.\n",
        "| rule | family | command | finds |",
        "| --- | --- | --- | --- |",
        *(f"| [{rule.name}]({rule.name}.md) | {rule.family} | {rule.command} | {rule.summary} |" for rule in rules),
    ]
    return {"README.md": "\n".join(index) + "\n"} | {f"{rule.name}.md": page(rule) for rule in rules}
