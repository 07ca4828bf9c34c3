"""Train a head on grouped photos or on photos alone, test it, and write its folder."""

import time
from dataclasses import asdict

from picsift.embedder import Embedder
from picsift.embedder.head import Head, write_head
from picsift.finetune.captions.report import small_test_notes
from picsift.finetune.data.embedding import VectorLookup
from picsift.finetune.data.pairs import Splits
from picsift.finetune.output.pages import write_pages
from picsift.finetune.output.workspace import Workspace, writing
from picsift.finetune.results import Blend, DataCheck
from picsift.finetune.settings import Settings
from picsift.finetune.similarity import head_data, report
from picsift.finetune.similarity.learner import fit_head
from picsift.finetune.training.loop import Callbacks

_FOLDER_BYTES = 20 << 20


def learn_head(
    known: VectorLookup,
    splits: Splits,
    check: DataCheck,
    embedder: Embedder,
    settings: Settings,
    workspace: Workspace,
    callbacks: Callbacks,
    began: float,
) -> report.HeadReport:
    """Train, test and save a head. `began` is the whole run's start, by `time.monotonic`."""
    fingerprint, objective = embedder.info.image_fingerprint, settings.head_objective(check.kind)
    embedding, training = callbacks.parts(5, 1)
    with workspace.claim(_FOLDER_BYTES):
        if check.kind == "groups":
            data, test = head_data.embed_groups(embedder, splits, known, embedding.progress)
        else:
            data, test = head_data.embed_views(embedder, splits, embedding.progress)
        fit = fit_head(data, objective, settings, training)
        head = Head(
            base=embedder.info.name,
            image_fingerprint=fingerprint,
            groups=splits.train.captions if check.kind == "groups" else (),
            project=fit.project,
            calibration=data.val.projected(fit.project).calibration(),
        )
        tested, history = test.projected(fit.project), fit.history
        before, after = test.scores(), tested.scores()
        interval = report.gain_interval(test, tested)
        refused = report.refusal(tested, interval)
        notes = small_test_notes(len(test.groups))
        if fit.collapsed:
            notes.append("Training ended in collapse: a lower learning rate may do better.")
        whole = Blend(weight=1, validation=history.best_validation, drift=0)
        result = report.HeadReport(
            improved=not refused,
            verdict=report.verdict(before, after, refused),
            out=str(workspace.out),
            illustrated=str(workspace.illustrated),
            base_model=head.base,
            objective=objective,
            before=before,
            after=after,
            gain=after.precision - before.precision,
            gain_interval=interval,
            trade_off=report.trade_off(head.calibration, tested.calibration()),
            stages=(history.summary("head", objective, [whole]),),
            data=check,
            settings=asdict(settings),
            seconds=time.monotonic() - began,
            notes=tuple(notes),
        )
        with writing(workspace.out):
            write_head(workspace.draft, head, refused=refused)
            write_pages(workspace, result)
        workspace.publish()
    return result
