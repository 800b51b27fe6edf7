"""The four layouts, the vocabulary, and what the frameworks write."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cvcompare import compare_rows, compare_splits
from cvcompare.read.names import parse
from tests.support import A, B, assert_reads_as_a_and_b, codes, gains, per_split, refused


def layouts(a, b):
    wide = pd.DataFrame({"fold": range(len(a)), "old": a, "new": b})
    long = wide.melt("fold", var_name="model", value_name="mse")
    stacked = long.assign(mae=9.0).melt(["model", "fold"], var_name="metric")
    return {
        "a file each": [long[long.model == name][["fold", "mse"]] for name in ("old", "new")],
        "wide": [wide],
        "wide, with metrics": [wide.rename(columns={"old": "old~MSE", "new": "new~MSE"}).assign(old_r2=0.5)],
        "long": [long],
        "stacked": [stacked],
        "across": [wide.set_index("fold").T.add_prefix("Fold-").rename_axis("model").reset_index()],
    }


SAVERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "tsv.gz": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
}
SCORES = st.integers(0, 10**6).map(lambda number: number / 1000)


@settings(max_examples=100)
@given(
    st.lists(st.tuples(SCORES, SCORES), min_size=2, max_size=8),
    st.sampled_from(list(layouts(A, B))),
    st.sampled_from(list(SAVERS)),
    st.integers(0, 99),
)
def test_any_layout_file_type_and_line_order_gives_the_same_figures(write, pairs, layout, ending, seed):
    a, b = np.array(pairs).T
    paths = []
    for number, (name, frame) in enumerate(zip(("old", "new"), layouts(a, b)[layout], strict=False)):
        paths.append(f"{name}.{ending}")
        SAVERS[ending](frame.sample(frac=1, random_state=seed + number), paths[-1])
    found = compare_splits(*paths, metric="mse", baseline="old").comparisons[0]
    assert {split.id: split.gain for split in found.splits} == pytest.approx(
        {str(n): d for n, d in enumerate(a - b)}
    )


def table(header, line):
    return (
        header
        + "\n"
        + "".join(line.format(n=n, a=a, b=b) + "\n" for n, (a, b) in enumerate(zip(A, B, strict=True)))
    )


@pytest.mark.parametrize(
    ("text", "names", "options"),
    [
        pytest.param(
            table("Split,Curve A MSE,Curve B MSE,Difference,Lower", "{n},{a},{b},0.1,A"),
            ["Curve A", "Curve B"],
            {},
            id="a difference",
        ),
        pytest.param(
            table("fold,MSE (old),MSE (new),fit_time,train_mse", "{n},{a},{b},9,1"),
            ["old", "new"],
            {},
            id="timings",
        ),
        pytest.param(
            table(",old,new\nfold,mse,mse", "{n},{a},{b}"), ["old", "new"], {}, id="two header lines"
        ),
        pytest.param(
            table("fold,baseline,model", "{n},{a},{b}"),
            ["baseline", "model"],
            {"metric": "mse"},
            id="a model called model",
        ),
        pytest.param(
            table("fold,Mean,NA", "{n},{a},{b}"), ["Mean", "NA"], {"metric": "mse"}, id="Mean and NA"
        ),
        pytest.param(
            table("fold,a_train_mse,a_test_mse,b_std_mse,b_test_mse,Δ MSE", "{n},1,{a},0.1,{b},0.1"),
            ["a", "b"],
            {},
            id="training scores",
        ),
        pytest.param(
            table("fold,count,best,time (min),fit_time_a", "{n},{a},{b},0.5,0.5"),
            ["count", "best"],
            {"metric": "mse"},
            id="count and best",
        ),
        pytest.param(table("params.fold,r_mse,n_mse", "{n},{a},{b}"), ["r", "n"], {}, id="one-letter models"),
        pytest.param(
            f"Fold,1,2,3,4,5\nrf,{str(A)[1:-1]}\nsvm,{str(B)[1:-1]}\nDifference,0,0,0,0,1",
            ["rf", "svm"],
            {"metric": "mse"},
            id="splits across",
        ),
        pytest.param(
            f'[{{"model": "rf", "mse": {A}}}, {{"model": "svm", "mse": {B}}}]',
            ["rf", "svm"],
            {},
            id="JSON lists",
        ),
        pytest.param(
            table("model,seed,fold,mse", "x,{n},1,{a}\nz,{n},1,{b}")
            .replace(",3,1,", ",0,2,")
            .replace(",4,1,", ",1,2,"),
            ["x", "z"],
            {},
            id="seeds and folds",
        ),
        pytest.param(table("fold,x,y", "{n},{a},{b}"), ["x", "y"], {"metric": "mse"}, id="x and y"),
        pytest.param(
            table("fold,0.1,1.0", "{n},{a},{b}"), ["0.1", "1.0"], {"metric": "mse"}, id="numbers as names"
        ),
        pytest.param(
            "fold,a,b,mean,std\n" + "".join(f"{n},{A[n]},{B[n]},{(A[n] + B[n]) / 2},0.1\n" for n in range(5)),
            ["a", "b"],
            {"metric": "mse"},
            id="mean and std",
        ),
        pytest.param(table("dataset,a,b", "set{n},{a},{b}"), ["a", "b"], {"metric": "mse"}, id="data sets"),
        pytest.param(
            table("model,seed,rmse", "Mean,{n},{a}\nNA,{n},{b}"), ["Mean", "NA"], {}, id="long, with Mean"
        ),
        pytest.param(
            table(
                "nr,task_id,learner_id,resampling_id,iteration,regr.mse",
                "1,t,regr.lm,cv,{n},{a}\n2,t,regr.rpart,cv,{n},{b}",
            ),
            ["regr.lm", "regr.rpart"],
            {},
            id="mlr3",
        ),
        pytest.param(
            table(
                "id,.metric,.estimator,.estimate,.config",
                "Fold{n},rmse,standard,{a},m1\nFold{n},rmse,standard,{b},m2\nFold{n},rsq,standard,0.5,m1",
            ),
            ["m1", "m2"],
            {"metric": "rmse"},
            id="tidymodels",
        ),
        pytest.param(
            table("task,framework,fold,seed,mse", "t,x,{n},1{n},{a}\nt,z,{n},2{n},{b}\nu,x,{n},3{n},1"),
            ["x", "z"],
            {"where": "task=t"},
            id="AutoML benchmark",
        ),
    ],
)
def test_tables_that_hold_both_models(write, text, names, options):
    result = compare_splits(write("t.csv", text), **options)
    assert_reads_as_a_and_b(result)
    assert [model.name for model in result.models] == names


def test_caret_writes_each_models_folds_in_another_order(write):
    def resample(scores, order):
        lines = (f'"{row}",{scores[fold]},0.5,"Fold{fold}.Rep1"\n' for row, fold in enumerate(order, 1))
        return '"","RMSE","Rsquared","Resample"\n' + "".join(lines)

    a, b = write("a.csv", resample(A, range(5))), write("b.csv", resample(B, [3, 0, 4, 1, 2]))
    assert_reads_as_a_and_b(compare_splits(a, b, metric="rmse"))
    both = compare_splits(a, b)
    assert [each.metric.name for each in (both, *both.other_metrics)] == ["rmse", "r2"]


def test_what_scikit_learn_writes(write):
    from sklearn.datasets import make_regression
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import GridSearchCV, cross_validate

    x, y = make_regression(60, 8, noise=20, random_state=0)
    runs = [cross_validate(Ridge(alpha), x, y, return_train_score=True) for alpha in (1, 30)]
    search = GridSearchCV(Ridge(), {"alpha": [1, 30]}, return_train_score=True).fit(x, y).cv_results_
    files = [
        write(f"{name}.csv", pd.DataFrame(data).to_csv())
        for name, data in zip("abc", [*runs, search], strict=True)
    ]
    for inputs in (runs, [dict(zip("ab", runs, strict=True))], files[:2], [search], files[2:]):
        result = compare_splits(*inputs)
        assert gains(result) == pytest.approx(runs[1]["test_score"] - runs[0]["test_score"])
        assert "skipped-summary" not in codes(result)
    with refused("cvcompare splits"):
        compare_rows(search)
    with refused("cvcompare splits"):
        compare_rows(*files[:2])


def test_pycarets_grid_with_training_scores(write):
    def grid(scores):
        stages = {"CV-Train": [1] * 5, "CV-Val": scores}
        lines = [f"{stage},{fold},{v},9" for stage, own in stages.items() for fold, v in enumerate(own)]
        return "\n".join(["Split,Fold,MSE,MAE", *lines, "CV-Val,Mean,4,9", "CV-Val,Std,1,0"])

    files = write("a.csv", grid(A)), write("b.csv", grid(B))
    with refused("--where Split=CV-Val"):
        compare_splits(*files, metric="mse")
    assert_reads_as_a_and_b(compare_splits(*files, metric="mse", where={"Split": "CV-Val"}))


def test_lm_evaluation_harness(write):
    def samples(right):
        shared = {"doc": {"id": "x"}, "target": "4", "resps": [["4"]], "metrics": ["acc"], "acc_norm": 0.0}
        lines = [
            {"doc_id": n, "filter": f, "acc": v, **shared}
            for f in ("strict", "loose")
            for n, v in enumerate(right)
        ]
        return pd.DataFrame(lines).to_json(orient="records", lines=True)

    files = write("a.jsonl", samples([0, 0, 1])), write("b.jsonl", samples([1, 0, 1]))
    with refused("--where filter=strict"):
        compare_rows(*files, metric="acc")
    assert compare_rows(*files, metric="acc", where="filter=strict").comparisons[0].gain == pytest.approx(
        1 / 3
    )


@pytest.mark.parametrize(
    ("header", "model", "metric", "better"),
    [
        ("test_neg_mean_squared_error", "", "neg_mse", "higher"),
        ("neg_log_likelihood", "", "neg_log_likelihood", "lower"),
        ("test_neg_mean_poisson_deviance", "", "neg_poisson_deviance", "higher"),
        ("lasso_aic_roc_auc", "lasso_aic", "auc", "higher"),
        ("b_acc", "b", "accuracy", "higher"),
        ("mse_skill_score", "", "mse_skill", None),
        ("1 - AUC", "", "one_minus_auc", "lower"),
        ("classif.ce", "", "error_rate", "lower"),
        ("logLoss", "", "logloss", "lower"),
        ("mse_loss", "", "mse", "lower"),
        ("R²", "", "r2", "higher"),
        ("Prec.", "", "precision", "higher"),
        ("xgb_val_f1_macro", "xgb", "f1_macro", "higher"),
        ("ndcg@10", "", "ndcg_at_10", "higher"),
        ("map_prior_rmse", "prior", "map_or_rmse", None),
        ("pass@1", "", "pass_rate_1", "higher"),
        ("brier_skill_score", "", "brier_skill", "higher"),
        ("negative_predictive_value", "", "npv", "higher"),
    ],
)
def test_metric_names(header, model, metric, better):
    parsed = parse(header)
    assert (parsed.model, parsed.metric.name, parsed.metric.better) == (model, metric, better)


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        pytest.param("fold,score\n1,1\n2,2", "fold,score\n1,2\n2,1", ["--better"], id="no direction"),
        pytest.param("fold,rmse\n1,-1\n2,-2", "fold,rmse\n1,-2\n2,-1", ["-2", "--better"], id="negated"),
        pytest.param("fold,acc\n1,0.8\n2,0.9", "fold,acc\n1,81\n2,88", ["percent"], id="percent"),
        pytest.param(
            "fold,error_rate\n1,15\n2,14", "fold,error_rate\n1,0.16\n2,0.2", ["percent"], id="percent errors"
        ),
        pytest.param("fold,mse\n1,1\n2,2", "fold,rmse\n1,2\n2,1", ["MSE", "RMSE"], id="two metrics"),
        pytest.param(
            "fold,n,mse\n1,10,1\n2,90,2",
            "fold,n,mse\n1,50,2\n2,50,1",
            ["n differs", "splits 1 and 2"],
            id="sizes",
        ),
        pytest.param(
            "fold,cv_auc,test_auc\n1,1,1",
            "fold,cv_auc,test_auc\n1,1,1",
            ["--column test_auc"],
            id="two stages",
        ),
        pytest.param(
            "fold,inner_auc,outer_auc\n1,1,1", "fold,inner_auc,outer_auc\n1,1,1", ["--column"], id="nested"
        ),
        pytest.param(
            ".metric,mean,n,std_err\nrmse,2,8,0.3",
            ".metric,mean,n,std_err\nrmse,3,8,0.3",
            ["summaries"],
            id="tidymodels' summary",
        ),
        pytest.param(
            "iter,rmse_mean,rmse_std\n1,2,.1\n2,1,.1",
            "iter,rmse_mean,rmse_std\n1,2,.1\n2,1,.1",
            ["summaries"],
            id="boosting rounds",
        ),
        pytest.param(
            ",mse\ncount,5\nmean,2\nstd,1", ",mse\ncount,5\nmean,2\nstd,1", ["summaries"], id="describe()"
        ),
        pytest.param(
            "dataset,fold,mse\niris,1,1\niris,2,2",
            "dataset,fold,mse\nwine,1,1\nwine,2,2",
            ["iris", "wine"],
            id="other data sets",
        ),
        pytest.param(
            "mse,window\n1.5,1\n2.5,2", "mse,window\n2.5,2\n1.5,1", ["--id window"], id="another order"
        ),
        pytest.param(
            "fit_time,test_loss\n1,-1\n1,-2",
            "fit_time,test_loss\n1,-2\n1,-3",
            ["--better"],
            id="negated by scikit-learn",
        ),
        pytest.param("fold,r2\n1,1.5\n2,3", "fold,r2\n1,1.5\n2,2", ["R2 cannot take"], id="out of range"),
        pytest.param(
            "fold,mse\nMean,1\nStd,2", "fold,mse\nMean,1\nStd,2", ["summaries"], id="only summaries"
        ),
        pytest.param(
            "Model,Accuracy\nlr,0.8\nrf,0.9",
            "Model,Accuracy\nlr,0.8\nrf,0.9",
            ["summaries"],
            id="a leaderboard",
        ),
        pytest.param(
            "id,y,pred\n1,1,1\n2,0,1", "id,y,pred\n1,1,1\n2,0,0", ["cvcompare rows"], id="predictions"
        ),
        pytest.param(
            "id,fold,loss\n1,1,1\n2,1,1", "id,fold,loss\n1,1,1\n2,1,0", ["cvcompare rows"], id="rows"
        ),
    ],
)
def test_refusals(write, first, second, words):
    with refused(*words):
        compare_splits(write("a.csv", first), write("b.csv", second))


def test_the_direction_may_come_from_every_files_name(write):
    files = [
        write(name, per_split(A, "fold,score")) for name in ("a_auc.csv", "b_auc.csv", "r1.csv", "r2.csv")
    ]
    assert compare_splits(*files[:2]).metric.better == "higher"
    with refused("--better"):
        compare_splits(*files[2:])


def test_names_come_from_the_part_of_the_path_that_differs(write):
    files = [write(f"runs/{name}/scores.csv", per_split(A)) for name in ("lr=1", "lr=2")]
    assert [model.name for model in compare_splits(*files).models] == ["lr=1", "lr=2"]
    assert [model.name for model in compare_splits(f"old={files[0]}", files[1]).models] == ["old", "scores"]


def test_columns_that_were_not_taken_for_models_are_named():
    table = pd.DataFrame({"fold": range(5), "a": A, "b": B, "a_rank": A})
    assert "a_rank" in compare_splits(table, metric="mse").notes[0]


def test_a_column_beside_the_splits_across_is_named():
    table = pd.DataFrame({"model": ["a", "b"], "fold1": [0.8, 0.7], "fold2": 0.9, "ortalama accuracy": 0.85})
    assert compare_splits(table, metric="accuracy").notes == ("Not used: ortalama accuracy.",)


def test_a_column_cannot_be_both_id_and_value():
    with refused("cannot both"):
        compare_splits(A, B, column="fold", id="fold")


def test_a_line_named_mean_is_a_model_unless_it_is_the_mean(write):
    for last, count in (("2,3", 2), ("9,9", 3)):
        file = write("t.csv", f"model,fold1,fold2\nrf,1,2\nsvm,3,4\nMean,{last}")
        assert len(compare_splits(file, metric="mse").models) == count


def test_a_long_table_of_rows_in_any_order():
    table = pd.DataFrame(
        {"id": np.arange(200_000) // 2, "model": ["a", "b"] * 100_000, "loss": [1.5, 1] * 100_000}
    )
    assert compare_rows(table.sample(frac=1, random_state=0), baseline="a").comparisons[0].gain == 0.5


def test_scores_that_happen_to_count_up_are_no_ids(write):
    file = write("t.csv", "a,b,c\n80,70.5,60.5\n81,71.5,62.5\n82,70.1,61.5\n")
    with refused("--id a", "--role a=value"):
        compare_splits(file, metric="accuracy")
    result = compare_splits(file, metric="accuracy", role={"a": "value"})
    assert [model.name for model in result.models] == ["a", "b", "c"]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("a,b\n-,-\n2,3.5\n1,2\n", id="first"),
        pytest.param("dataset,a,b\nx,1,2.5\nz,2,1\nwine a b,,\n", id="last"),
    ],
)
def test_a_line_of_missing_values_is_no_units_row_or_note(write, text):
    with refused("--drop-incomplete"):
        compare_splits(write("t.csv", text), metric="mse")


def test_a_metric_that_contradicts_the_named_columns_is_refused():
    with refused("RMSE", "accuracy"):
        compare_splits(
            pd.DataFrame({"a_rmse": A, "b_rmse": B}), column=["a_rmse", "b_rmse"], metric="accuracy"
        )


def test_choosing_models():
    models = {"ridge": A, "ridge_tuned": B, "forest": list(A)}
    found = compare_splits(models, metric="mse", baseline="ridge", candidate="tun").comparisons
    assert [(each.baseline, each.candidate) for each in found] == [("ridge", "ridge_tuned")]
    with refused("several models", "ridge and ridge_tuned"):
        compare_splits(models, metric="mse", baseline="rid")
    with refused("needs a baseline"):
        compare_splits(models, metric="mse", require="consistent")


@pytest.mark.parametrize("keyword", ["column", "id", "model_column", "group", "target"])
def test_a_flag_that_names_no_column_is_refused(keyword):
    with refused("typo"):
        compare_rows(pd.DataFrame({"a_loss": A, "b_loss": B}), **{keyword: "typo"})
