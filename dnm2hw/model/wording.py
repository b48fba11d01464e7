"""The circuit in words, in the data's own names and units. Whatever comes from here is one line of harmless text."""

import re
from collections.abc import Sequence

from dnm2hw.model.inputs import Format
from dnm2hw.model.model import Model
from dnm2hw.model.soma import Ballot, Priority, Rule
from dnm2hw.model.synapse import AtLeast, Below, Dendrite, In, Synapse

_MISTAKABLE = re.compile(r'^$|^\s|\s$|[,{}"]| (and|or|if|is|in) ')
_OUTCOME_WIDTH = 24  # a longer outcome pushes its own line along, and no other


def plain(text: str) -> str:
    """`text` with line breaks, terminal escapes and other invisible characters spelled out, as in `\\n`."""
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def name(text: str) -> str:
    """A column, class or category, in quotes if it could be taken for a part of the rule around it."""
    return f'"{plain(text)}"' if _MISTAKABLE.search(text) else plain(text)


def number(value: float) -> str:
    """The shortest text that reads back as exactly `value`."""
    return repr(float(value) + 0.0).removesuffix(".0")  # the sum turns -0.0 into 0.0


def range_text(format: Format) -> str:
    """The values that a port carries, in the data's own units."""
    return f"{number(format.least * format.step)} to {number(format.most * format.step)}"


def dendrite_name(index: int) -> str:
    """What every text and picture calls the dendrite at `index` in `dendrites_of`."""
    return f"d{index + 1}"


def synapse_text(synapse: Synapse) -> str:
    column = name(synapse.column)
    if isinstance(synapse, AtLeast | Below):
        return f"{column} {'>=' if isinstance(synapse, AtLeast) else '<'} {number(synapse.threshold)}"
    negation = "" if isinstance(synapse, In) else "not "
    listed = ", ".join(map(name, synapse.categories))
    return f"{column} is {negation}{listed}" if len(synapse.categories) == 1 else f"{column} {negation}in {{{listed}}}"


def conditions(dendrite: Dendrite) -> list[str]:
    """One for each synapse, except that a lower bound followed by an upper one reads as an interval."""
    texts: list[str] = []
    for before, synapse in zip((None, *dendrite), dendrite, strict=False):
        if isinstance(before, AtLeast) and isinstance(synapse, Below) and before.column == synapse.column:
            texts[-1] = f"{number(before.threshold)} <= {synapse_text(synapse)}"
        else:
            texts.append(synapse_text(synapse))
    return texts or ["always"]


def dendrite_text(dendrite: Dendrite) -> str:
    return " and ".join(conditions(dendrite))


def outcome_text(branch: Rule | Ballot, classes: Sequence[str]) -> str:
    """The class that a branch names, or what it adds to the scores."""
    return name(classes[branch.label]) if isinstance(branch, Rule) else _weights_text(branch.weights, classes)


def soma_text(model: Model) -> str:
    """A sentence that says how to read the rules."""
    soma, label = model.soma, name(model.label)
    if not isinstance(soma, Priority):
        return f"Each rule that holds adds to the scores. The largest decides {label}; a tie goes to the first class."
    return f"The first rule that holds decides {label}." if soma.branches else f"No column affects {label}."


def fallback(model: Model) -> tuple[str, str]:
    """What the soma does with no dendrite, and when."""
    soma = model.soma
    if isinstance(soma, Priority):
        return name(model.classes[soma.default]), "otherwise" if soma.branches else "always"
    return _weights_text(soma.biases, model.classes), "always"


def rule_lines(model: Model) -> list[str]:
    """`soma_text`, then one line for each dendrite, then one for `fallback`. No line starts with a user's text."""
    rows: list[tuple[str, str, str]] = []
    for branch in model.soma.branches:
        for place, dendrite in enumerate(branch.dendrites):
            outcome, word = ("", "or") if place else (outcome_text(branch, model.classes), "if")
            rows.append((dendrite_name(len(rows)), outcome, f"{word} {dendrite_text(dendrite)}"))
    margin = len(dendrite_name(len(rows)))
    rows.append(("-", *fallback(model)))
    width = max((len(outcome) for _, outcome, _ in rows if len(outcome) <= _OUTCOME_WIDTH), default=0)
    return [soma_text(model), *(f"  {tag:<{margin}}  {outcome:<{width}}  {when}" for tag, outcome, when in rows)]


def _weights_text(weights: Sequence[int], classes: Sequence[str]) -> str:
    terms = [f"{weight:+d} to {name(label)}" for weight, label in zip(weights, classes, strict=True) if weight]
    return ", ".join(terms) or "nothing"
