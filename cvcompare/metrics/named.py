"""Metrics that cvcompare cannot compute, but whose direction and range it knows by name."""

import math

from cvcompare.metrics.base import loss, share

_LOSSES = ("wMAPE", "MASE", "RMSSE", "RMSPE", "NRMSE", "CRPS", "WER", "CER", "FID", "max error")
_NAMED_LOSSES = ("hinge", "Hamming", "Huber", "focal", "Dice", "CTC")
_D2 = ("absoluteerror", "pinball", "logloss", "brier", "tweedie")
_OF_CLUSTERS = (
    "Rand",
    "homogeneity",
    "completeness",
    "V measure",
    "Fowlkes Mallows",
    "normalized mutual info",
)

METRICS = (
    loss("loss", "losses", low=-math.inf, vague=True),
    loss("error", "err", vague=True),
    loss("NLL", "nllloss nlpd", low=-math.inf),
    loss("perplexity", "ppl"),
    loss("deviance"),
    loss("AIC", low=-math.inf),
    loss("BIC", low=-math.inf),
    loss("ECE", "calibrationerror expectedcalibrationerror"),
    loss("FPR", "falsepositiverate", high=1),
    loss("FNR", "falsenegativerate", high=1),
    loss("negative likelihood ratio"),
    *(loss(label) for label in _LOSSES),
    *(loss(f"{name} loss") for name in _NAMED_LOSSES),
    *(loss(f"{family} deviance") for family in ("Poisson", "gamma", "Tweedie")),
    share("specificity", "spec tnr truenegativerate"),
    share("NPV", "negativepredictivevalue negpredvalue"),
    share("F-beta", "f2", name="fbeta"),
    share("exact match", "em"),
    share("pass rate", "passat passed successrate"),
    share("IoU", "miou meaniou jaccard"),
    share("correlation", "corr", low=-1),
    share("concordance", "cindex concordanceindex", per_row=False),
    share("explained variance", low=-math.inf, per_row=False),
    share("D2 score", " ".join(f"d2{name} d2{name}score" for name in _D2), low=-math.inf),
    share("Brier skill", low=-math.inf),
    share("log likelihood", "loglik logprob elpd lpd", low=-math.inf, high=math.inf),
    share("ROUGE", "rougel rougelsum"),
    share("positive likelihood ratio", high=math.inf),
    share("mutual info score", high=math.inf),
    share("adjusted Rand score", low=-1),
    share("adjusted mutual info score", low=-1),
    *(share(f"{name} score") for name in _OF_CLUSTERS),
    *(share(label, high=math.inf) for label in ("PSNR", "BLEU", "chrF")),
    *(share(label) for label in ("Dice", "SSIM", "hit rate")),
)
