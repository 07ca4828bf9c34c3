"""Fine-tune on captions or groups, and measure whether it helped. This imports no torch."""

from picsift.finetune.auditing.results import Audit
from picsift.finetune.auditing.run import audit
from picsift.finetune.data.checking import check_data
from picsift.finetune.data.sources import Data
from picsift.finetune.results import (
    CurvePoint,
    DataCheck,
    Evaluation,
    Recall,
    Report,
    Scores,
    SkippedRow,
)
from picsift.finetune.run import evaluate, finetune
from picsift.finetune.settings import METHODS, OBJECTIVES, TOWERS, Settings
from picsift.finetune.similarity.report import HeadReport

__all__ = [
    "METHODS",
    "OBJECTIVES",
    "TOWERS",
    "Audit",
    "CurvePoint",
    "Data",
    "DataCheck",
    "Evaluation",
    "HeadReport",
    "Recall",
    "Report",
    "Scores",
    "Settings",
    "SkippedRow",
    "audit",
    "check_data",
    "evaluate",
    "finetune",
]
