import numpy as np
import pytest
from click.testing import CliRunner

from dnm2hw.cli import main
from dnm2hw.errors import UserError
from dnm2hw.study import compare as comparing
from dnm2hw.study.folder import replacing


def test_only_a_studys_own_untouched_files_are_replaced(tmp_path):
    for text in "first", "second":
        with replacing(tmp_path):
            (tmp_path / "summary.md").write_text(text)
    (tmp_path / "summary.md").write_text("my notes")
    with pytest.raises(UserError, match="summary.md is not as a study left it"), replacing(tmp_path):
        pass


def test_a_table_in_the_folder_is_not_overwritten(tmp_path):
    (table := tmp_path / "runs.csv").write_text(text := "x,y\n" + "1,a\n2,b\n" * 9)
    result = CliRunner().invoke(main, ["compare", str(table), "-o", str(tmp_path)])
    assert "would be lost" in result.stderr and table.read_text() == text


@pytest.mark.parametrize("order", [[], ["--split-by-order"]])
def test_every_run_keeps_to_groups_and_to_time(monkeypatch, order):
    given = []

    def stop(datasets, *_, **__):
        given.extend(datasets)
        raise UserError("far enough")

    monkeypatch.setattr(comparing, "compare", stop)
    text = "run,x,y\n" + "".join(f"{row // 4},{row % 3},{row % 2}\n" for row in range(40))
    CliRunner().invoke(main, ["compare", "-", "--group", "run", *order], input=text)
    for seed in range(3):
        rows, test = given[0].split(seed)
        assert np.array_equal(rows.groups, rows.features.index // 4) and set(rows.groups).isdisjoint(test.groups)
        assert rows.ordered == bool(order) and (not order or rows.groups.max() < test.groups.min())
