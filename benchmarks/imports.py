"""A 100-round XGBoost on each table: imported tree for tree, and shrunk to a tenth of those LUTs.

The budget follows from the direct import, which sees only the training rows. That import is synthesised if it is
small. Otherwise its LUTs are estimated from its two-input gates; the results have the estimate in either case.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from xgboost import XGBClassifier

import dnm2hw
from dnm2hw.netlist.lower import lower

sys.path.insert(0, str(Path(__file__).parent / "lead"))
import arena  # noqa: E402

LUTS_PER_GATE = 0.35


def synthesised(model):
    with tempfile.TemporaryDirectory() as folder:
        manifest = dnm2hw.emit(model, Path(folder, "build")).manifest
        return arena.luts(Path(folder, "build", manifest.verilog).read_text(), manifest.top)


def measure(path, most_gates, largest_budget, jobs):
    train, test, formats = arena.frames(path)
    rows, truth = test.drop(columns="class"), test["class"].to_numpy()
    teacher = XGBClassifier(n_estimators=100, n_jobs=1).fit(train.drop(columns="class"), train["class"])

    start = time.process_time()
    direct = dnm2hw.import_trees(teacher, train, formats=formats)
    import_seconds = time.process_time() - start
    gates = lower(direct.model).gate_count
    estimate = round(LUTS_PER_GATE * gates)
    counted = synthesised(direct.model) if gates <= most_gates else None

    budget = min((counted or estimate) // 10, largest_budget)
    start = time.process_time()
    shrunk = dnm2hw.import_model(teacher, train, formats=formats, max_luts=budget, jobs=jobs)
    shrink_seconds = time.process_time() - start
    answers = shrunk.predict(rows).astype(int)
    return {
        "xgboost": teacher.score(rows, truth),
        "leaf_bits": direct.leaf_bits,
        "dendrites": direct.model.soma.size["dendrites"],
        "gates": gates,
        "estimated_luts": estimate,
        "direct_luts": counted,
        "direct": np.mean(direct.model.predict(rows).astype(int) == truth),
        "import_seconds": round(import_seconds, 1),
        "budget": budget,
        "luts": synthesised(shrunk),
        "soma": shrunk.soma.kind,
        "shrunk": np.mean(answers == truth),
        "agreement": np.mean(answers == teacher.predict(rows)),
        "shrink_seconds": round(shrink_seconds),
    }


if __name__ == "__main__":
    parser = arena.parser(__doc__, Path(__file__).with_suffix(".csv").resolve())
    parser.add_argument("--most-gates", type=int, default=12_000, help="of a direct import that is synthesised")
    parser.add_argument("--largest-budget", type=int, default=1000, help="training's time grows with it")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    for table in options.tables:
        figures = measure(arena.find(options.data, table), options.most_gates, options.largest_budget, options.jobs)
        result = {"table": table, **figures}
        print(result, flush=True)
        arena.record(pd.DataFrame([result]), options.output)
    results = pd.read_csv(options.output)
    fewer = results.direct_luts.fillna(results.estimated_luts) / results.luts
    met = (fewer >= 10) & (results.shrunk >= results.xgboost - 0.01)
    print(f"Within one point in a tenth of the LUTs: {met.sum()} of {len(results)} tables")
