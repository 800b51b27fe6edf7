"""What is sent to others: the headline, the page, the table of a paper, and the plots."""

import re
import shutil
import subprocess
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import cvcompare
from cvcompare.render.formats import FORMATS, html, tex
from cvcompare.render.screen import Screen
from tests.render.test_reports import PRODUCTION, noise, opening, pair, prose, ranking
from tests.support import SAMPLES, codes, losses

COMPETITION = SAMPLES / "competition"
LOSSES = [SAMPLES / "losses/old.csv", SAMPLES / "losses/new.csv"]
SIGNS = ['β=0.1 <script>alert(1)</script> $x_1$ 50% & "q" ✓', "RandomForestClassifier_n500_balanced_Δ≥2_µ²"]


def experiments(pattern, **options):
    files = sorted(COMPETITION.glob(f"oof/{pattern}_*.csv"))
    return cvcompare.compare_rows(*files, truth=COMPETITION / "train.csv", **options)


def many_models():
    lines = [(f"set{d}", f"model_number_{m}", f) for d in range(50) for m in range(10) for f in range(3)]
    table = pd.DataFrame(lines, columns=["dataset", "model", "fold"])
    return cvcompare.compare_splits(table.assign(accuracy=0.7 + 0.02 * noise(len(table))), folds=3)


STUDIES = {
    "signs": lambda: pair(0.2 + noise(300), {"part": ["age≥65", "<b onclick=x>"] * 150}, SIGNS, by="part"),
    "ranking": lambda: experiments("exp1?", metric="auc"),
    "metrics": lambda: experiments("exp1[567]", metric=["auc", "logloss"], baseline="exp15"),
    "benchmark": many_models,
    "power": lambda: cvcompare.power(*LOSSES, draws=20),
    "track": lambda: cvcompare.track(COMPETITION / "log.csv", metric="auc"),
    "demo": lambda: cvcompare.demo(sizes=[500], draws=10),
    "explain": lambda: cvcompare.compare_rows(*LOSSES, explain=True),
}


@pytest.fixture(scope="module", params=STUDIES)
def study(request):
    return STUDIES[request.param]()


@pytest.mark.parametrize(
    ("before", "after", "better", "words"),
    [
        (8, 6.96, "lower", "is 13% lower (by 1.04)"),
        (8, 8.2, "lower", "is 2.5% higher (by 0.200)"),
        (8, 0.02, "lower", "is over 99% lower"),
        (-8, -9, "lower", "is lower by 1.00"),
        (8, 9, "higher", "is higher by 1.00"),
    ],
)
def test_a_loss_above_zero_changes_by_a_share(before, after, better, words):
    scores = {"old": np.full(100, before), "new": after + np.tile([-0.01, 0.01], 50)}
    assert words in opening(cvcompare.compare_rows(scores, better=better))


@pytest.mark.parametrize(
    "case",
    [
        lambda: cvcompare.compare_rows(*LOSSES, public_ids=SAMPLES / "losses/public_ids.txt", margin=0.012),
        lambda: pair(0.02 + noise(2000), {"fold": np.arange(2000) % 20}, require="better"),
    ],
    ids=["public rows", "20 folds"],
)
def test_two_models_fit_one_screen(case):
    assert len(repr(case()).partition("\n[1]")[0].splitlines()) <= 30


@pytest.mark.parametrize("metric", ["mae", ["mae", "mse"]])
@pytest.mark.parametrize("gate", [None, "not-worse"])
def test_a_doubt_is_told_once(metric, gate):
    old = noise(500)
    new = old + 0.01 * noise(500, 1) * (np.arange(500) < 6)
    result = cvcompare.compare_rows(
        {"old": old, "new": new}, truth=np.zeros(500), metric=metric, margin="1%", require=gate
    )
    assert prose(result).count("fewer than 30 rows") == 1
    assert "fewer than 30 rows" in str(result.to_dict()["cautions"])


def test_a_few_rows_are_named_only_where_the_verdict_is_open():
    gains = 0.01 * noise(400)
    gains[[7, 70]] = 3, -2
    unclear = losses(9 + gains, np.full(400, 9.0))
    assert "above all 7 and 70." in prose(unclear)
    assert "few-rows-decide" not in codes(losses(10 + gains, np.full(400, 9.0)))


@pytest.mark.parametrize("width", [40, 60, 80])
def test_a_narrow_table_keeps_its_scores_and_a_gain_its_interval(width):
    result = cvcompare.compare_rows(*PRODUCTION, metric="auc", by="country")
    text = FORMATS["table"](result.report, Screen(width))
    assert re.search(r"^ All .*0\.7555 +0\.8053", text, re.MULTILINE)
    assert re.search(r"^ All .*\+0\.0498 +\+0\.0393 to", text, re.MULTILINE)


def test_one_line_left_out_is_singular():
    assert "Not shown: 1 more model " in prose(ranking([f"m{n}" for n in range(13)]))


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))


def test_a_page_loads_nothing_and_runs_nothing(study):
    page = study.to_html()
    tags = Tags(page).found
    assert not {tag for tag, _ in tags} & {"script", "link", "a", "iframe"}
    assert not [name for _, attributes in tags for name in attributes if name.startswith("on")]
    sources = [attributes["src"][:19] for _, attributes in tags if "src" in attributes]
    assert sources == ([] if study.report.explains else ["data:image/svg+xml;"])
    assert page == study.to_html()


def test_a_page_explains_itself_with_no_matplotlib(monkeypatch):
    monkeypatch.setattr(html, "can_plot", lambda: False)
    page = cvcompare.compare_rows(*PRODUCTION, metric="auc").to_html()
    for words in ("install matplotlib", "<dt>95% interval", "customer_id", "DeLong et al., 1988. Comparing"):
        assert words in page
    assert "<dt>Contender" not in page


@pytest.mark.parametrize(("design", "test"), [({"runs": True}, "Welch"), ({"folds": 3}, "Nadeau")])
def test_a_paper_has_each_mean_and_sd(design, test):
    scores = {"full": [76.1, 76.3, 76.5], "lean": [74.0, 74.4, 74.8]}
    text = cvcompare.compare_splits(scores, metric="accuracy", **design).to_latex()
    found = re.findall(r"([\d.]+)\}?\{\\scriptsize\$\\pm\$([\d.]+)", text)
    assert np.array(found, float) == pytest.approx(np.array([[76.3, 0.2], [74.4, 0.4]]))
    assert re.search(rf"^% Methods: .*{test}.*\n% References: .*{test}", text, re.MULTILINE)


def test_signs_are_spelled_out():
    assert tex.escaped("βΩ≥µ²é✓") == r"$\beta$$\Omega$$\geq${$\mu$}\textsuperscript{2}é(check mark)"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_a_table_compiles_and_fits_the_page(study, tmp_path):
    methods = "".join(re.findall(r"^% (?:Methods|Result): (.*\n)", study.to_latex(), re.MULTILINE))
    body = rf"{study.to_latex()}\par\raggedright\hfuzz=\maxdimen {methods}"
    (tmp_path / "p.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}", "utf-8"
    )
    done = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "p.tex"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stdout
    assert b"Overfull" not in done.stdout


def texts_on_the_right(axes):
    return [each.get_text() for each in axes.child_axes[0].get_yticklabels()]


def test_the_plot_of_two_models_has_their_scores():
    figure = cvcompare.compare_rows(*PRODUCTION, metric="auc").plot()
    assert texts_on_the_right(figure.axes[0]) == ["0.7555", "0.8053"]
    assert figure.get_suptitle() == "new against old on AUC: better"


def test_the_plot_of_a_ranking_tells_leader_contenders_and_losers_apart():
    (axes,) = ranking(["u", "v", "w"], [0, 0.1, 3]).plot().axes
    assert [text.split()[-1] for text in texts_on_the_right(axes)] == ["leader", "contender", "worse"]
    assert len({line.get_color() for line in axes.lines[:3]}) == 3


def test_a_terminal_tells_contenders_from_losers_by_colour():
    text = FORMATS["table"](ranking(["u", "v", "w"], [0, 0.1, 3]).report, Screen(colour=True))
    contender, loser = re.findall(r"\x1b\[(3\d)m *-\d", text)
    assert contender != loser


def test_each_part_of_a_split_table_names_its_models():
    result = experiments("exp1[567]", metric=["auc", "logloss"], baseline="exp15")
    assert result.to_latex().count("Metric & Model") == result.to_latex().count("toprule") == 2
