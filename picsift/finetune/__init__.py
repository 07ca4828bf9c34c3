"""Teach a model your captions, and measure whether it helped. Importing this loads no torch."""

from picsift.finetune.checking import check_data
from picsift.finetune.evaluation import evaluate
from picsift.finetune.results import DataCheck, Evaluation, Point, Recall, Report, Scores, Skipped
from picsift.finetune.run import finetune
from picsift.finetune.settings import METHODS, OBJECTIVES, TOWERS, Settings
from picsift.finetune.sources import Data

__all__ = [
    "METHODS",
    "OBJECTIVES",
    "TOWERS",
    "Data",
    "DataCheck",
    "Evaluation",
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
