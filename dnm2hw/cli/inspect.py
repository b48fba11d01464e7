"""`dnm2hw inspect`"""

import json
from typing import Any

import click

from dnm2hw.cli.option_groups import json_option
from dnm2hw.cli.table_options import data_argument, reading_options, task_option, window_option
from dnm2hw.text import aligned, counted, name, number, percent, plain, shortened

_LINES_SHOWN = 12  # of those that were passed over


@click.command("inspect")
@data_argument
@json_option
@reading_options
@task_option
@window_option
def command(data: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Show how DATA is understood, without training."""
    from dnm2hw import inspect

    survey = inspect(data, **options)
    click.echo(json.dumps(survey, indent=1) if as_json else _text(survey))


def _text(survey: dict[str, Any]) -> str:
    def values(column: dict[str, Any]) -> str:
        if column["kind"] == "category":
            more = ["..."] if column["distinct"] > len(column["examples"]) else []
            return ", ".join([*map(name, column["examples"]), *more])
        spelling = [plain(column[key]).replace("{}", "N") for key in ("radix", "unit", "format") if column.get(key)]
        extent = " to ".join(map(number, column.get("range", ())))
        return column.get("reason") or extent + "".join(f" ({text})" for text in spelling)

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
    unit = "window" if survey["window"] else "row"
    rows, features = counted(survey["rows"], unit), counted(len(survey["features"]), "feature")
    if survey["window"]:
        rows += f" of {counted(survey['window'], 'sample')}"
        features = counted(len(survey["features"]), "channel")
    return "\n".join(
        [
            f"Read as {survey['form']}, with {header}{comma}.",
            *_asides(survey),
            f"{rows}{unlabelled} and {features}.\n",
            aligned([("", "column", "kind", "missing", "distinct", "values"), *columns], "><<>><"),
            *(["", aligned([("class", f"{unit}s", "share"), *classes], "<>>")] if classes else []),
        ]
    )


def _asides(survey: dict[str, Any]) -> list[str]:
    """What the files hold beside the rows."""
    lines = []
    for passed in survey["passed_over"][:_LINES_SHOWN]:
        file = f" of {plain(passed['file'])}" if survey["files"] > 1 else ""
        lines.append(f"Passed over line {passed['line']}{file}: {shortened(passed['text'], 80)}")
    if more := survey["passed_over"][_LINES_SHOWN:]:
        lines.append(f"Passed over {counted(len(more), 'more line')}.")
    if survey["dropped_lines"]:
        lines.append(f"Dropped {counted(survey['dropped_lines'], 'damaged line')}.")
    if survey["test_rows"]:
        lines.append(f"It has {counted(survey['test_rows'], 'test row')} of its own, beside those below.")
    return lines
