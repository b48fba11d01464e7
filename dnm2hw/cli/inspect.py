"""`dnm2hw inspect`"""

import json
from typing import TYPE_CHECKING, Any

import click

from dnm2hw.cli.table_options import TABLE, reading_options

if TYPE_CHECKING:
    from dnm2hw.data import Reading


@click.command("inspect")
@click.argument("data", type=TABLE)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@reading_options
def command(data: str, as_json: bool, reading: "Reading") -> None:
    """Show how DATA is understood, without training."""
    from dnm2hw.data.survey import survey

    found = survey(data, reading)
    click.echo(json.dumps(found, indent=1) if as_json else _text(found))


def _text(found: dict[str, Any]) -> str:
    from dnm2hw.model.wording import name, number
    from dnm2hw.report.terminal.text import aligned, counted, percent

    def values(column: dict[str, Any]) -> str:
        if column["kind"] == "category":
            more = ["..."] if column["distinct"] > len(column["examples"]) else []
            return ", ".join([*map(name, column["examples"]), *more])
        return column.get("reason") or " to ".join(map(number, column.get("range", ())))

    columns = [
        (
            str(place),
            name(each["name"]),
            each["kind"],
            *(str(each.get(key, "")) for key in ("missing", "distinct")),
            values(each),
        )
        for place, each in enumerate(found["columns"], 1)
    ]
    labelled = sum(found["class_rows"])
    classes = [
        (name(label), f"{rows:,}", percent(rows / labelled))
        for label, rows in zip(found["classes"], found["class_rows"], strict=True)
    ]
    header = "a header" if found["header"] else "no header"
    comma = " and a decimal comma" if found["decimal"] == "," else ""
    unlabelled = f" ({found['unlabelled_rows']:,} without a label)" if found["unlabelled_rows"] else ""
    return "\n".join(
        [
            f"Read as {found['form']}, with {header}{comma}.",
            f"{counted(found['rows'], 'row')}{unlabelled} and {counted(len(found['features']), 'feature')}.\n",
            aligned([("", "column", "kind", "missing", "distinct", "values"), *columns], "><<>><") + "\n",
            aligned([("class", "rows", "share"), *classes], "<>>"),
        ]
    )
