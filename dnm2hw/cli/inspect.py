"""`dnm2hw inspect`"""

import json
from typing import Any

import click

from dnm2hw.cli.option_groups import json_option
from dnm2hw.cli.table_options import TABLE, reading_options
from dnm2hw.text import aligned, counted, name, number, percent


@click.command("inspect")
@click.argument("data", type=TABLE)
@json_option
@reading_options
def command(data: str, as_json: bool, **options: Any) -> None:
    """Show how DATA is understood, without training."""
    from dnm2hw import inspect

    survey = inspect(data, **options)
    click.echo(json.dumps(survey, indent=1) if as_json else _text(survey))


def _text(survey: dict[str, Any]) -> str:
    def values(column: dict[str, Any]) -> str:
        if column["kind"] == "category":
            more = ["..."] if column["distinct"] > len(column["examples"]) else []
            return ", ".join([*map(name, column["examples"]), *more])
        return column.get("reason") or " to ".join(map(number, column.get("range", ())))

    columns = [
        (
            str(place),
            name(column["name"]),
            column["kind"],
            *(str(column.get(key, "")) for key in ("missing", "distinct")),
            values(column),
        )
        for place, column in enumerate(survey["columns"], 1)
    ]
    labelled = sum(survey["class_rows"])
    classes = [
        (name(label), f"{rows:,}", percent(rows / labelled))
        for label, rows in zip(survey["classes"], survey["class_rows"], strict=True)
    ]
    header = "a header" if survey["header"] else "no header"
    comma = " and a decimal comma" if survey["decimal"] == "," else ""
    unlabelled = f" ({survey['unlabelled_rows']:,} without a label)" if survey["unlabelled_rows"] else ""
    return "\n".join(
        [
            f"Read as {survey['form']}, with {header}{comma}.",
            f"{counted(survey['rows'], 'row')}{unlabelled} and {counted(len(survey['features']), 'feature')}.\n",
            aligned([("", "column", "kind", "missing", "distinct", "values"), *columns], "><<>><") + "\n",
            aligned([("class", "rows", "share"), *classes], "<>>"),
        ]
    )
