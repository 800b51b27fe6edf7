"""The paragraph of methods, as a paper would have it, and the works that it cites."""

from collections.abc import Iterator

import cvcompare
from cvcompare._util.text import counted, grouped, listing, sentences
from cvcompare.render.formatter import Formatter
from cvcompare.report import MetricReport

# By the words that cite them.
_WORKS = {
    "Card et al., 2020": "With little power comes great responsibility. EMNLP.",
    "Clark, 1961": "The greatest of a finite set of random variables. Operations Research 9.",
    "DeLong et al., 1988": "Comparing the areas under two or more correlated receiver operating "
    "characteristic curves: a nonparametric approach. Biometrics 44.",
    "Demšar, 2006": "Statistical comparisons of classifiers over multiple data sets. JMLR 7.",
    "Efron, 1979": "Bootstrap methods: another look at the jackknife. Annals of Statistics 7.",
    "Holm, 1979": "A simple sequentially rejective multiple test procedure. Scandinavian Journal of "
    "Statistics 6.",
    "MacKinnon et al., 2023": "Fast and reliable jackknife and bootstrap methods for cluster-robust "
    "inference. Journal of Applied Econometrics 38.",
    "McNemar, 1947": "Note on the sampling error of the difference between correlated proportions or "
    "percentages. Psychometrika 12.",
    "Nadeau and Bengio, 2003": "Inference for the generalization error. Machine Learning 52.",
    "Satterthwaite, 1946": "An approximate distribution of estimates of variance components. Biometrics "
    "Bulletin 2.",
    "Shaffer, 1986": "Modified sequentially rejective multiple test procedures. Journal of the American "
    "Statistical Association 81.",
    "Student, 1908": "The probable error of a mean. Biometrika 6.",
    "Welch, 1947": "The generalization of Student's problem when several different population variances are "
    "involved. Biometrika 34.",
    "Wilcoxon, 1945": "Individual comparisons by ranking methods. Biometrics Bulletin 1.",
    "Zellner and Tiao, 1964": "Bayesian analysis of the regression model with autocorrelated errors. Journal "
    "of the American Statistical Association 59.",
}
_CORRECTED = "a paired t-test, corrected for the overlap between training sets (Nadeau and Bengio, 2003)"
_JACKKNIFE = "a paired t-test whose standard error is from the jackknife over {} (MacKinnon et al., 2023)"
_TESTS = {
    "corrected-folds": _CORRECTED,
    "corrected-holdouts": _CORRECTED,
    "independent": "a paired t-test over the data sets (Student, 1908)",
    "rolling": "a posterior interval that allows for first-order autocorrelation (Zellner and Tiao, 1964)",
    "welch": "Welch's t-test over the training runs (Welch, 1947)",
    "signed-rank": "Wilcoxon's signed-rank test across the data sets (Wilcoxon, 1945; Demšar, 2006)",
    "sign-datasets": "the sign test across the data sets (Demšar, 2006)",
    "paired-t": "a paired t-test on each row's contribution to the score (Student, 1908)",
    "delong": "DeLong's test (DeLong et al., 1988)",
    "sign": "McNemar's exact test (McNemar, 1947)",
    "grouped": _JACKKNIFE.format("groups of rows"),
    "blocks": _JACKKNIFE.format("consecutive blocks of rows"),
    "repeated": _JACKKNIFE.format("rows, with the repeats of a row kept together"),
    "runs": "a t-test whose variance adds that between training runs to that between rows "
    "(Satterthwaite, 1946)",
    "bootstrap": "a paired bootstrap (Efron, 1979)",
}
_CHECKED_FOR = {
    "few-rows": "a variance that rests on few rows",
    "skew": "skewed differences",
    "tail": "rare confident misses",
    "rare-class": "a rare class",
    "folds": "variation between folds",
    "structure": "dependence between rows",
    "few-runs": "the small number of runs",
    "local": "selection on the public rows",
}


def methods(form: Formatter) -> str:
    report, parts = form.report, []
    if report.comparisons:
        parts += [_study(form), *_scoring(form), *_tests(form), *_intervals(form), _adjustment(form)]
        parts += _scope(form)
    if report.power:
        parts.append(
            "Power was estimated by drawing public samples with replacement, or from the normal "
            "approximation (Card et al., 2020)."
        )
    if report.track:
        parts.append("A submission's gap is its public score minus its local one.")
    if report.track and report.track.picks:
        parts.append("The picks are those whose better private score is best on average (Clark, 1961).")
    return sentences(*parts, f"The analysis was made with cvcompare {cvcompare.__version__}.")


def references(paragraph: str) -> list[str]:
    return [f"{citation}. {work}" for citation, work in _WORKS.items() if citation in paragraph]


def _study(form: Formatter) -> str:
    report, design = form.report, form.report.design
    labels = listing((each.metric.label for each in form.metrics), len(form.metrics))
    units = counted(report.comparisons[0].n, form.unit)
    if design.method == "welch":
        counts = map(str, sorted({model.runs for model in report.models}))
        units = f"{listing(counts, last='or')} training runs each"
    elif design.folds:
        units += f", with {design.folds}-fold cross-validation"
    elif design.test_fraction:
        units += f", with random hold-outs of {100 * design.test_fraction:g}%"
    return f"We compared {counted(len(report.models), 'model')} by {labels} on {units}."


def _scoring(form: Formatter) -> Iterator[str]:
    design = form.report.design
    if form.report.blend:
        yield (
            f"The blend is a weighted mean of {counted(len(form.report.blend.weights), 'model')}, and each "
            "fold was blended with weights fitted on the others by least squares."
        )
    if design.searched:
        yield "Segments were searched for in half of the rows, and tested in the other half."
    if design.per:
        yield f"Each value of {design.per} was scored by itself, and counted as one row."
    if design.balance:
        yield f"Each value of {design.balance} had the same weight."
    elif design.weight:
        yield f"Scores were weighted by {design.weight}."
    if design.grouping:
        yield f"The rows formed {listing(design.grouping)}."


def _tests(form: Formatter) -> Iterator[str]:
    found = grouped(
        (method, each.metric.label)
        for each in form.metrics
        for method in dict.fromkeys(c.test.method for c in each.comparisons if c.test)
    )
    for method, labels in found.items():
        yield f"Differences{form.on(*labels)} were assessed with {_TESTS[method]}."
    if within := form.report.design.within:
        yield f"Within each data set, we used {_TESTS[within]}."
    elif not found:
        yield "The differences are described, and were not tested."


def _intervals(form: Formatter) -> Iterator[str]:
    wholes = [whole for each in form.metrics for whole in each.comparisons]
    parts = [part for whole in wholes for part in (whole, *whole.all_segments)]
    if any(part.test for part in parts):
        yield f"All tests are two-sided, at a confidence level of {form.level}."
    if checks := dict.fromkeys(
        _CHECKED_FOR.get(check.name, check.name) for part in parts for check in part.checks
    ):
        yield f"Intervals were widened where needed to allow for {listing(checks)}."
    if any(part.set_aside for part in parts):
        yield "Where a few huge misses hid a steady lead, the test counted those rows as ties."
    for own in form.each_metric:
        if margin := own.report.design.margin:
            yield f"A difference in {own.label} of up to {own.amount(margin)} was taken not to matter."


def _adjustment(form: Formatter) -> str:
    report, parts = form.report, []
    if report.is_tested and not report.is_pair:
        parts.append(
            "As the data chose the leader, p-values were adjusted for all pairs of models by a step-down "
            "procedure (after Shaffer, 1986)."
            if report.design.ranked
            else "P-values were adjusted for the number of candidates (Holm, 1979)."
        )
    if _tests_segments(report):
        noun = "data sets" if report.across_data_sets else "segments"
        parts.append(f"P-values within {noun} were adjusted for their number (Holm, 1979).")
    if parts:
        parts.append("Intervals were not adjusted.")
    if form.several_metrics and report.is_tested:
        parts.append("No adjustment was made for the number of metrics.")
    return sentences(*parts)


def _tests_segments(report: MetricReport) -> bool:
    return any(segment.test for whole in report.comparisons for segment in whole.all_segments)


def _scope(form: Formatter) -> Iterator[str]:
    if not form.report.design.covers_retraining:
        yield "The result is for the models as they were trained, and does not cover training them again."
