"""Teach a model your captions or groups, and measure whether it helped. This imports no torch."""

from picsift.finetune.checking import check_data
from picsift.finetune.evaluation import evaluate
from picsift.finetune.results import DataCheck, Evaluation, Point, Recall, Report, Scores, Skipped
from picsift.finetune.run import finetune
from picsift.finetune.settings import METHODS, OBJECTIVES, TOWERS, Settings
from picsift.finetune.similarity.report import HeadReport
from picsift.finetune.sources import Data

__all__ = [
    "METHODS",
    "OBJECTIVES",
    "TOWERS",
    "Data",
    "DataCheck",
    "Evaluation",
    "HeadReport",
    "Point",
    "Recall",
    "Report",
    "Scores",
    "Settings",
    "Skipped",
    "check_data",
    "evaluate",
    "finetune",
]
