"""Workbooks: xlsx, xls and ods."""

from collections.abc import Iterator
from itertools import islice

from dnm2hw.data.cells import find, tidy
from dnm2hw.data.infer.header import SAMPLE_LINES, find_start, grid_of
from dnm2hw.data.readers.reader import Content, Reader, damage
from dnm2hw.data.source import Grid, Record
from dnm2hw.errors import UserError
from dnm2hw.progress import log
from dnm2hw.text import listed


def _recognises(content: Content) -> bool:
    is_xls = content.head.startswith(b"\xd0\xcf\x11\xe0")
    return is_xls or "[Content_Types].xml" in content.members or "content.xml" in content.members


def _read(content: Content) -> Grid:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    layout = content.layout
    with damage("workbook"), content.open() as file, CalamineWorkbook.from_filelike(file) as book:
        names = book.sheet_names
        if layout.sheet is not None:
            [place] = find([layout.sheet], names)
            if place < 0:
                raise UserError(f"there is no sheet {layout.sheet!r}; the sheets are {listed(names)}")
            names = [names[place]]
        else:
            names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        hidden = [name for name in book.sheet_names if name not in names and layout.sheet is None]
        sheets = [sheet for name in names if (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).start]
    if not sheets:
        raise UserError(
            f"only hidden sheets are left, {listed(hidden)}; give --sheet" if hidden else "the table is empty"
        )
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    if len(sheets) > 1:
        log.warning("The workbook has several sheets. Reading the largest, %r; --sheet picks another", sheet.name)

    def records(skipped: int, decimal: str | None = None) -> Iterator[Record]:
        """Numbers are spelled with the mark that the sheet's text uses."""
        for line, cells in islice(enumerate(sheet.iter_rows(), 1), skipped, None):
            yield (
                line,
                [tidy(cell).replace(".", decimal or ".") if type(cell) is float else tidy(cell) for cell in cells],
            )

    start = find_start(list(islice(records(layout.skip_lines or 0), SAMPLE_LINES)), layout, content.expected)
    form = f"sheet {sheet.name!r} of a workbook"
    return grid_of(form, start, lambda: records(start.line, start.decimal), [sheet.height], layout)


READER = Reader("workbooks (xlsx, xls, ods)", _recognises, _read)
