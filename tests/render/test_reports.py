"""What people see: short, consistent, and with their own text left as text."""

import io
import itertools
import re

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import cvcompare
from cvcompare.render.formats import FORMATS
from cvcompare.render.screen import Screen
from tests.support import SAMPLES

OLD, NEW = "lightgbm_2024_baseline_tuned", "catboost_target_encoded_v2"
PRODUCTION = [SAMPLES / "production/old.csv", SAMPLES / "production/new.csv"]
SCREEN_LINES = 32


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def pair(gains, columns=None, names=(OLD, NEW), **options):
    """Two models' losses, where the second is better by these amounts."""
    losses = 10 + noise(len(gains), seed=99)
    table = pd.DataFrame(
        {"id": range(len(gains)), names[0]: losses, names[1]: losses - gains, **(columns or {})}
    )
    return cvcompare.compare_rows(table, better="lower", **options)


def regions(loss, **options):
    """Fifty regions with long names, of which one loses this much."""
    number = np.arange(5000) % 50
    names = [f"North Rhine-Westphalia district {each}" for each in number]
    return pair(0.1 + 0.5 * noise(5000) - loss * (number == 7), {"area": names}, by="area", **options)


def five_metrics(**options):
    return cvcompare.compare_rows(
        *PRODUCTION, metric=["auc", "logloss", "f1", "precision", "recall"], by="country", **options
    )


def ranking(names, gaps=None, spreads=None):
    losses = 10 + noise(400, seed=99)
    table = {
        name: losses + (gaps or range(len(names)))[at] + (spreads[at] if spreads else 1) * noise(400, at)
        for at, name in enumerate(names)
    }
    return cvcompare.compare_rows(table, better="lower")


def prose(result):
    return " ".join(repr(result).split())


def opening(result):
    return " ".join(repr(result).split("\n\n")[0].split())


def table_lines(result):
    """The lines under the heading of the one table, up to its notes."""
    before, after = re.split(r"\n ─+\n", repr(result), maxsplit=1)
    assert after.count("\n ─") <= 1 and "─" not in before
    return list(itertools.takewhile(lambda line: line.startswith(" "), after.splitlines()))


LONG_REPORTS = {
    "50 segments": lambda: regions(1.0),
    "50 segments under a gate": lambda: regions(1.0, require="not-worse", margin="1%"),
    "5 metrics by country": lambda: five_metrics(require="better"),
    "40 long names": lambda: ranking(
        [f"exp{n}_gradient_boosting_depth{n}_target_encoded_v{n}" for n in range(40)]
    ),
}


@pytest.mark.parametrize("case", LONG_REPORTS)
def test_a_long_report_is_one_table_on_one_screen(case):
    result = LONG_REPORTS[case]()
    lines = repr(result).splitlines()
    assert len(lines) <= SCREEN_LINES
    assert max(map(len, lines)) <= 80
    assert table_lines(result)


@pytest.mark.parametrize(
    ("column", "values", "words"),
    [
        ("patient_id", np.arange(2000) // 100, "from patient to patient"),
        ("date", pd.date_range("2020-01-01", periods=2000), "from period to period"),
        ("fold", np.arange(2000) // 400, "from fold to fold"),
    ],
)
def test_the_check_that_decides_opens_the_report(column, values, words):
    gains = 0.1 + np.repeat([0.6, -0.6, 0.5, -0.7, 0.2], 400) + 0.3 * noise(2000)
    assert f"on these rows, but the gain varies too much {words}" in opening(pair(gains, {column: values}))


def test_a_gate_tells_worse_from_too_few_rows():
    worse = opening(regions(1.0, require="not-worse", margin=0.3))
    assert f"Gate failed (not-worse): {NEW} is worse for area North Rhine-Westphalia district 7." in worse
    unknown = opening(regions(0.0, require="not-worse"))
    assert "too few rows to tell" in unknown
    assert "Not every segment is shown to be safe" in unknown


def test_under_a_gate_each_interval_agrees_with_the_word_beside_it():
    lines = re.findall(
        r"\| ([-+][\d.]+) to \S+ \| (no worse|may be worse)", regions(0.0, require="not-worse").to_markdown()
    )
    assert {(low[0], word) for low, word in lines} == {("+", "no worse"), ("-", "may be worse")}


def test_several_metrics_show_the_segment_that_fails_them():
    result = five_metrics(require="better")
    assert opening(result).count("country BR") == 1
    assert re.search(r"^ AUC, BR .* worse$", repr(result), re.MULTILINE)


def test_a_ranking_shows_a_contender_from_far_down():
    names = [f"exp{number:02}" for number in range(20)]
    result = ranking(names, [0.05 * n for n in range(19)] + [3], [0.01] * 19 + [40])
    assert [model.name for model in result.models if model.contender] == ["exp00", "exp19"]
    assert re.fullmatch(r" exp19 .* contender.*", table_lines(result)[-1])


def test_a_ranking_says_where_its_leader_loses():
    shop = np.where(np.arange(600) < 100, "store", "web")
    table = {"id": range(600), "shop": shop, "u": 5 + (shop == "store") + 0.1 * noise(600)}
    table |= {"v": 5.5 + 0.1 * noise(600, 1), "w": 7 + 0.1 * noise(600, 2)}
    result = cvcompare.compare_rows(pd.DataFrame(table), better="lower", by="shop")
    assert "For shop store, the leader loses to v." in opening(result)


@pytest.mark.parametrize(("last", "is_named"), [(0.62, True), (0.807, False)])
def test_a_failed_run_is_seen(last, is_named):
    scores = {"old": [0.81, 0.812, 0.808, 0.811, last], "new": [0.82, 0.823, 0.819, 0.825, 0.821]}
    result = cvcompare.compare_splits(scores, metric="auc", runs=True)
    assert f"Runs of old, worst first: {last}" in prose(result)
    messages = {each["code"]: each["message"] for each in result.to_dict()["cautions"]}
    assert messages.get("failed-run", "").startswith("One run of old (run 5)") is is_named
    assert ("One run of old" in prose(result)) is is_named


def test_runs_in_files_are_all_counted(command):
    runs = [f"{name}={SAMPLES}/seeds/{name}_*.csv" for name in ("narrow", "wide")]
    out = command("rows", *runs, "--truth", SAMPLES / "seeds/test.csv", "--metric", "auc").out
    assert "from 10 files" in " ".join(out.split())


@pytest.mark.parametrize("with_files", [False, True], ids=["log alone", "with files"])
@pytest.mark.parametrize(("fall", "advice"), [(0.0, "Trust exp0"), (0.9, "Do not trust exp0")])
def test_a_leader_that_falls_on_the_leaderboard_is_not_trusted(command, write, with_files, fall, advice):
    log, files = "name,cv,lb\n", []
    for number in range(6):
        losses = 5 + 0.1 * number + 0.1 * noise(300, number)
        files.append(
            write(f"exp{number}.csv", pd.DataFrame({"id": range(300), "loss": losses}).to_csv(index=False))
        )
        log += (
            f"exp{number},{losses.mean():.4f},{losses.mean() + 0.001 * number + fall * (number == 0):.4f}\n"
        )
    inputs = [*files, "--public-size", 300] if with_files else ["--better", "lower"]
    assert command("track", write("log.csv", log), *inputs).out.startswith(advice)


def test_a_second_leak_does_not_hide_the_first(command, write):
    log = (SAMPLES / "competition/log.csv").read_text() + "exp21_another_leak,0.8800,0.6100\n"
    assert command("track", write("log.csv", log), "--metric", "auc").out.startswith("Do not trust exp21")
    assert command("track", "log.csv", "--metric", "auc", "--format", "json").report["track"][
        "best_local_suspect"
    ]


def test_a_leader_that_most_others_beat_in_public_is_only_named(command, write):
    log = "name,cv,lb\na,0.80,0.78\nb,0.79,0.77\nc,0.78,0.80\nd,0.77,0.79\ne,0.70,0.781\n"
    out = command("track", write("log.csv", log), "--metric", "auc").out
    assert out.startswith("a has the best local AUC. But most others beat it")


def test_a_plot_breaks_a_name_between_words():
    name = "RandomForestClassifier_default_n500_balanced_subsample"
    ticks = ranking(["u", name, "w"]).plot().axes[0].get_yticklabels()
    assert ticks[1].get_text() == name.replace("_n500", "_\nn500")


def test_a_log_keeps_its_digits(command):
    out = command("track", SAMPLES / "competition/log.csv", "--metric", "auc").out
    for name, local, public in pd.read_csv(SAMPLES / "competition/log.csv", dtype=str).to_numpy():
        assert re.search(rf"{name} +{local} +{public} +[-+]0\.\d{{4}}\n", out)


@pytest.mark.parametrize(
    ("case", "most"),
    [(lambda: pair(0.2 + noise(400), require="better"), 7), (LONG_REPORTS["50 segments under a gate"], 11)],
    ids=["two models", "50 segments"],
)
def test_a_pull_request_is_short_until_it_is_opened(case, most):
    top, details = case().to_markdown().split("<details>")
    assert len([line for line in top.splitlines() if line]) <= most
    assert "Gate" in top and "Paired SE" in details


AWKWARD = ["$x^2$ [bold]a|b_*_ <b>", r"\input{x} 50% & `c` ~d~ [e](f)"]


@pytest.fixture(scope="module")
def awkward():
    return pair(0.2 + noise(300), {"part": ["$a_$", "[red]x", "<i>|_"] * 100}, AWKWARD, by="part")


def test_names_stay_text_in_the_terminal(awkward):
    assert all(name in prose(awkward) for name in [*AWKWARD, "[red]x"])


def test_names_stay_text_in_markdown(awkward):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(awkward.to_markdown())
    inline = [child for token in tokens for child in token.children or ()]
    assert {*AWKWARD, "<i>|_", "[red]x"} <= {each.content for each in inline if each.type == "text"}
    assert {each.content for each in inline if each.type == "html_inline"} == {"<sub>", "</sub>"}
    assert not {each.type for each in inline} & {"link_open", "em_open", "s_open"}


def test_names_stay_text_in_latex(awkward):
    text = FORMATS["latex"](awkward.report, Screen())
    table = re.sub(r"\\\\(?!\n)", "", text.partition(r"\toprule")[2])  # Without the breaks in long names.
    assert r"\$x\textasciicircum{}2\${[}bold]a\textbar{}b\_{*}\_" in table.replace(" ", "")
    assert r"\textbackslash{}input\{x\}50\%\&" in table.replace(" ", "")
    assert r"\input" not in text
    assert {len(re.findall(r"(?<!\\)&", line)) for line in table.splitlines() if line.endswith(r"\\")} == {6}


def test_names_stay_text_in_a_plot(awkward):
    figure = awkward.plot()
    figure.savefig(io.BytesIO(), format="png")  # As mathematics, $a_$ would not parse.
    assert "$a_$ (100)" in [each.get_text() for each in figure.axes[0].get_yticklabels()]


def test_the_table_of_a_paper_has_each_best_score_in_bold():
    result = cvcompare.compare_splits(SAMPLES / "benchmark.csv")
    lines = [
        line for line in FORMATS["latex"](result.report, Screen()).splitlines() if line.startswith("synth")
    ]
    assert len(lines) == 14
    for line in lines:
        assert set(re.findall(r"textbf\{(.*?)\}", line)) == {max(re.findall(r"0\.\d+", line))}


@pytest.mark.parametrize("gate", [None, "not-worse"])
def test_every_table_and_plot_shows_the_one_interval(gate):
    patient = np.arange(2000) // 100
    columns = {"patient_id": patient, "shop": np.where(np.arange(2000) % 2, "web", "store")}
    gains = 0.3 + noise(20, 1)[patient] + noise(2000)
    result = pair(gains, columns, ("old", "new"), by="shop", require=gate)
    whole = result.comparisons[0]
    ends = [[each.interval.low, each.interval.high] for each in (*whole.segments, whole)]
    shown = re.findall(r"([-+][\d.]+) to ([-+][\d.]+)", "\n".join(table_lines(result)))
    assert np.array(shown, float) == pytest.approx(np.array(ends), abs=0.006)
    drawn = [each.get_segments()[0][:, 0] for each in result.plot().axes[0].collections]
    assert np.array(drawn) == pytest.approx(np.array(ends))
    alone = re.search(r"interval +(\S+) to (\S+)", repr(pair(gains, columns, ("old", "new"), require=gate)))
    assert np.array(alone.groups(), float) == pytest.approx(ends[-1], abs=0.006)
    assert prose(result).count("adjusted for") == 1
