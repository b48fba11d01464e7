import csv
import os
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.stats import friedmanchisquare, wilcoxon
from sklearn.metrics import f1_score, recall_score

from dnm2hw import Dataset, Settings, compare, table_from
from dnm2hw.cli import main
from dnm2hw.data import read_table, split
from dnm2hw.errors import UserError
from dnm2hw.study import run
from dnm2hw.study.ranks import ALL, holm, ranks
from dnm2hw.train.pipeline import train

QUICK = Settings(refine=False, fitness="neuron", evaluations=500)
TIMES = ["seconds", "cpu_seconds"]


def cli(*arguments):
    return CliRunner().invoke(main, ["compare", "--evaluations", "500", "--jobs", "1", *map(str, arguments)])


@pytest.fixture
def trainings(monkeypatch):
    """The settings of each training from here on."""
    seen = []
    run._load_kernels("neuron")
    monkeypatch.setattr(
        run, "train", lambda table, settings, toolchain: seen.append(settings) or train(table, settings)
    )
    return seen


def test_writes_tables_ranks_and_plots(moons, tmp_path):
    rows = pd.read_csv(moons)
    rows[:100].to_csv(tmp_path / "fixed.csv", index=False)
    rows[100:].to_csv(tmp_path / "held.csv", index=False)
    out = tmp_path / "my study"
    result = cli(tmp_path / "fixed.csv", moons, "--test", tmp_path / "held.csv", "--repeats", 3, "-o", out)
    assert result.exit_code == 0, result.output
    assert result.stdout == (out / "summary.md").read_text("utf-8")

    runs, summary = pd.read_csv(out / "runs.csv"), pd.read_csv(out / "summary.csv")
    assert len(runs) == 18 and list(summary.optimizer) == ["rde", "fg-ade", "de"] * 2
    assert (runs[runs.data == "fixed"].neuron_accuracy * 50).round(6).mod(1).eq(0).all()
    one_run = runs[(runs.data == "moons") & (runs.optimizer == "de")].neuron_accuracy
    assert list(summary.iloc[-1][["neuron_accuracy", "neuron_accuracy_sd"]]) == pytest.approx(
        [one_run.mean(), one_run.std()]
    )
    assert f"{one_run.mean():.4f} ± {one_run.std():.4f}" in result.stdout
    assert list(pd.read_csv(out / "ranks.csv").data.unique()) == [ALL, "fixed", "moons"]
    assert all("fg-ade" in (out / name).read_text("utf-8") for name in ("convergence.svg", "boxplots.svg"))


@pytest.mark.parametrize(("classes", "scoring"), [((0, 1, 1), {"pos_label": 0}), ((0, 1, 2), {"average": "macro"})])
def test_a_run_scores_what_training_gives_on_untouched_test_rows(classes, scoring):
    x = np.random.default_rng(0).random((200, 2))
    table = table_from(x, np.take(classes, (2.4 * x[:, 0] + 0.6 * x[:, 1]).astype(int)))
    settings = replace(QUICK, seed=4, resample="smote")
    measures = run.Run("rde", settings, False).perform(Dataset("t", table)).measures
    rows, test = split(table, 0.3, 4)
    trained = train(rows, settings)
    for kind, classifier in ("neuron", trained.neuron), ("circuit", trained.model):
        answers = classifier.classify(test.features)
        assert measures[f"{kind}_accuracy"] == (answers == test.labels).mean()
        assert measures[f"{kind}_recall"] == pytest.approx(recall_score(test.labels, answers, **scoring))
        assert measures[f"{kind}_f1"] == pytest.approx(f1_score(test.labels, answers, **scoring))


def test_an_interrupted_study_resumes(moons, tmp_path, trainings, monkeypatch):
    counting = run.train

    def interrupted(*arguments):
        if len(trainings) == 3:
            raise KeyboardInterrupt
        return counting(*arguments)

    arguments = moons, "--optimizer", "rde", "--repeats", 5, "-o", tmp_path / "out"
    with monkeypatch.context() as patch:
        patch.setattr(run, "train", interrupted)
        assert cli(*arguments).exit_code != 0
    next((tmp_path / "out" / "runs").iterdir()).write_text("{ damaged")
    assert cli(*arguments).exit_code == 0
    assert len(trainings) == 3 + 3 and len(pd.read_csv(tmp_path / "out" / "runs.csv")) == 5


def test_changed_data_or_settings_are_never_reused(moons, tmp_path, trainings, monkeypatch):
    monkeypatch.setattr("dnm2hw.study.results.Study.write", lambda *_: None)

    def runs_again(dataset, settings=QUICK):
        trainings.clear()
        compare([dataset], {"x": settings}, tmp_path, repeats=1, jobs=1)
        return bool(trainings)

    table = read_table(moons)
    nudged = replace(table, features=table.features.copy())
    nudged.features.iloc[7, 1] += 1e-9
    assert runs_again(Dataset("t", table)) and not runs_again(Dataset("t", read_table(moons)))
    assert runs_again(Dataset("t", nudged))
    assert runs_again(Dataset("t", replace(table, labels=np.roll(table.labels, 1))))
    assert runs_again(Dataset("t", table, test_size=0.4))
    assert runs_again(Dataset("t", table, table)) and runs_again(Dataset("t", table, nudged))
    assert runs_again(Dataset("t", table), replace(QUICK, steepness=6))
    custom = replace(QUICK, optimizer=lambda search: search.evaluate(search.start()))
    assert runs_again(Dataset("t", table), custom) and runs_again(Dataset("t", table), custom)


def test_a_failed_run_is_reported_and_loses_no_other(moons, tmp_path, monkeypatch):
    def fragile(table, settings, toolchain=None):
        return 1 / 0 if (settings.optimizer, settings.seed) == ("de", 1) else train(table, settings)

    monkeypatch.setattr(run, "train", fragile)
    result = cli(moons, "--repeats", 3, "-o", tmp_path)
    assert result.exit_code == 1
    assert "on moons, de failed with seed 1: ZeroDivisionError" in result.stderr
    assert list(pd.read_csv(tmp_path / "summary.csv").runs) == [3, 3, 2]


def test_a_study_whose_runs_all_fail_says_why(moons, tmp_path):
    study = compare([Dataset("t", read_table(moons))], {"idle": replace(QUICK, optimizer=id)}, tmp_path, jobs=1)
    assert len(study.failures) == 30 and "without evaluating" in study.markdown()


def test_the_default_an_ablation_and_luts_are_rows_and_columns(moons, tmp_path):
    options = "--optimizer", "default,fg-ade", "--without", "guidance", "--effort", 0.05, "--repeats", 1
    result = cli(moons, *options, "--count-luts", "-o", tmp_path)
    assert result.exit_code == 0, result.output
    runs = pd.read_csv(tmp_path / "runs.csv", index_col="optimizer")
    assert list(runs.index) == ["default", "fg-ade", "fg-ade without guidance"]
    assert list(runs.neuron_accuracy.isna()) == [True, False, False]
    assert runs.luts["default"] > 0 and runs.circuit_accuracy["default"] > 0.8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--optimizer", "rde,nope"], "no optimizer 'nope'"),
        (["--population", "7"], "must be even"),
        (["--test-size", "0"], "needs test rows"),
        (["--seed", "-1"], "cannot be negative"),
        (["--optimizer", "de", "--without", "guidance"], "not among the optimizers"),
        (["--test", "a.csv", "--test", "b.csv"], "belongs to one DATA"),
        (["--scheduler", "127.0.0.1:port"], "no Dask scheduler answers at 127.0.0.1:port"),
        (["missing.csv"], "missing.csv"),
    ],
)
def test_mistakes_are_refused_before_any_work(options, message, moons, tmp_path):
    result = cli(moons, *options, "-o", tmp_path / "out")
    assert result.exit_code == 1 and message in result.stderr
    assert not (tmp_path / "out").exists()


def test_mistakes_in_python_say_what_to_pass(moons, tmp_path):
    table = read_table(moons)
    with pytest.raises(UserError, match="pass Dataset"):
        compare([table], {"rde": QUICK}, tmp_path)
    for optimizers in ["rde"], {"rde": "rde"}:
        with pytest.raises(UserError, match="maps each name to its settings"):
            compare([Dataset("t", table)], optimizers, tmp_path)


def test_names_stay_text(moons, tmp_path):
    names = ["=1+1", "-<b>x</b>|$\\x$\n@"]
    compare([Dataset(names[0], read_table(moons))], dict.fromkeys(names, QUICK), tmp_path, repeats=2, jobs=1)
    for table in "runs", "summary", "ranks", "convergence":
        cells = [cell for row in csv.reader((tmp_path / f"{table}.csv").read_text().splitlines()) for cell in row]
        assert "'=1+1" in cells and not any(cell.startswith(("=", "-<", "@")) for cell in cells)
    assert r"-\<b\>x\</b\>\|\$" in (tmp_path / "summary.md").read_text("utf-8")
    assert "&lt;b&gt;x&lt;/b&gt;|$" in (tmp_path / "boxplots.svg").read_text("utf-8")


def test_ranks_pair_runs_by_seed():
    rng = np.random.default_rng(0)
    luck = rng.random(12)
    scores = {"poor": luck - 0.1, "best": luck + rng.random(12) / 100, "close": luck + rng.normal(0, 0.01, 12)}
    runs = pd.DataFrame(scores).rename_axis("seed").melt(ignore_index=False, var_name="optimizer").reset_index()
    ranked = ranks(runs.rename(columns={"value": "circuit_accuracy"}).assign(data="t").sample(frac=1, random_state=0))
    assert list(ranked.optimizer) == ["best", "close", "poor"] and ranked.mean_rank.iloc[-1] == 3
    p_values = [wilcoxon(scores["best"], scores[name]).pvalue for name in ("close", "poor")]
    assert list(ranked.wilcoxon_p[1:]) == pytest.approx([p_values[0], 2 * p_values[1]])
    assert ranked.friedman_p[0] == pytest.approx(friedmanchisquare(*scores.values()).pvalue)

    tied = ranks(runs.assign(circuit_accuracy=1.0, data="t"))
    assert set(tied.mean_rank) == {2} and set(tied.friedman_p) == set(tied.wilcoxon_p.dropna()) == {1}
    assert holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])


def test_the_example_runs_on_all_cores_and_equals_one_core(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "compare_optimizers.py"), run_name="__main__")
    assert "hill climb" in capsys.readouterr().out
    runs = pd.read_csv("study/runs.csv").drop(columns=TIMES)
    assert len(runs) == 24 and runs.neuron_accuracy.mean() > 0.8
    alone = compare([example["moons"]], example["optimizers"], "alone", repeats=1, jobs=1)
    pd.testing.assert_frame_equal(alone.runs.drop(columns=TIMES), runs[:3], check_dtype=False)


def test_a_run_that_kills_its_process_loses_no_other(moons, tmp_path):
    optimizers = {"fatal": replace(QUICK, optimizer=lambda search: os._exit(1)), "rde": QUICK}
    study = compare([Dataset("t", read_table(moons))], optimizers, tmp_path, repeats=1, jobs=2)
    assert list(study.runs.optimizer) == ["rde"]
    assert "fatal failed with seed 0: its process died" in study.failures[0]


def test_a_run_keeps_to_a_budget(moons):
    outcome = run.Run("small", Settings(max_luts=4, effort=0.05, jobs=1), True).perform(Dataset("t", read_table(moons)))
    assert 0 < outcome.measures["luts"] <= 4
