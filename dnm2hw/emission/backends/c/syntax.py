"""Small pieces of C. A user's text passes through here, so that it stays text."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from textwrap import indent

from dnm2hw import text

INDENT = "    "
_LINE = 100  # characters of an expression, before it is broken


def comment(words: str) -> str:
    """One line of ASCII. A backslash at its end, or the trigraph for one, would swallow the next line."""
    plain = text.plain(words).encode("ascii", "backslashreplace").decode().rstrip()
    return "// " + re.sub(r"(?<=\?)\?|\\$", lambda match: f"\\x{ord(match[0]):02x}", plain)


def string(words: str) -> str:
    """A literal of their UTF-8. An octal escape ends after three digits, where a hexadecimal one would run on."""
    literal = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\?' else f"\\{byte:03o}" for byte in words.encode())
    return f'"{"".join(literal)}"'


def real(value: float) -> str:
    """With all its digits, since a compiler may keep more precision than a double's. C++14 has no hexadecimal ones."""
    digits = f"{Decimal(value):g}"
    return digits if "." in digits or "e" in digits else f"{digits}.0"


def integer_bits(values: Iterable[int], fewest: int = 32) -> int:
    """The size of the smallest of int8_t to int64_t that holds all `values`, and has at least `fewest` bits."""
    needed = max((max(value, ~value).bit_length() + 1 for value in values), default=0)
    return next(bits for bits in (8, 16, 32, 64) if bits >= max(needed, fewest))


def joined(operator: str, terms: Sequence[str], empty: str) -> str:
    """`terms` in brackets, with `operator` between them. A long expression has a line for each."""
    if len(terms) < 2:
        return terms[0] if terms else empty
    gap = " " if sum(map(len, terms)) < _LINE else "\n"
    return "(" + f"{gap}{operator} ".join(terms).replace("\n", f"\n{INDENT}") + ")"


def initialiser(items: Sequence[str]) -> str:
    """`items` in braces, several to a line."""
    if sum(len(item) + 2 for item in items) < _LINE // 2:
        return f"{{{', '.join(items)}}}"
    count = max(1, _LINE // (max(map(len, items)) + 2))
    lines = (", ".join(items[first : first + count]) for first in range(0, len(items), count))
    return "{\n" + indent(",\n".join(lines), INDENT) + "\n}"


def bare(expression: str) -> str:
    """Without the brackets that each of our compound expressions has around it."""
    return expression[1:-1] if expression.startswith("(") else expression


def block(statements: Iterable[str], *parameters: str) -> str:
    """A function's body. Those of its `parameters` that it does not use are said to be unused."""
    lines = "\n".join(statements).splitlines()
    words = {word for line in lines for word in re.findall(r"\w+", line.partition("//")[0])}
    unused = [f"(void){parameter};" for parameter in parameters if parameter not in words]
    return "\n".join(["{", *(INDENT + line for line in (*unused, *lines)), "}"])
