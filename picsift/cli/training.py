"""`picsift finetune`, `picsift evaluate` and `picsift convert`."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click

from picsift.cli.options import Command, exact_option, json_option, library_option, model_option
from picsift.cli.output import line, note, notes, print_json
from picsift.cli.progress_bar import progress_bar
from picsift.cli.recognising import print_trade_off
from picsift.embedder.locate import loadable_name
from picsift.library import Library, with_library_data
from picsift.wording import counted

if TYPE_CHECKING:
    from picsift.finetune import Data, DataCheck, HeadReport, Report, Scores

NOT_IMPROVED = 3  # an exit status of its own, since the folder is written all the same
_LISTED = 20  # rows left out


def with_data(command: Command) -> Command:
    """Add DATA and the options that say how to read it. The command gets a `Data` first."""

    @click.argument("source", metavar="DATA")
    @click.option("--photo-column", metavar="NAME", help="The column that names the photos.")
    @click.option("--caption-column", metavar="NAME", help="The column of captions.")
    @click.option("--label-column", metavar="NAME", help="The column of labels or groups.")
    @click.option("--split-column", metavar="NAME", help="The column of train, val and test.")
    @click.option("--photos", metavar="DIR", help="The photos' folder, if not the table's own.")
    @click.option("--limit", type=int, metavar="N", help="Read only the first N rows.")
    @functools.wraps(command)
    def read(**options: Any) -> Any:
        from picsift.finetune import Data

        data = Data(**{field.name: options.pop(field.name) for field in dataclasses.fields(Data)})
        return command(data, **options)

    return read


@click.command()
@click.option("--out", metavar="DIR", help="A new folder for the model. Its report goes beside it.")
@click.option("--check", is_flag=True, help="Only read the data, and list what is left out.")
@click.option("--method", metavar="M", help="adapter, lora or full.  [default: adapter]")
@click.option(
    "--objective",
    metavar="O",
    help="From captions: infonce or sigmoid. From groups: triplet, supcon, pairwise, or groups for "
    "the best. From photos alone: dino, ntxent, or photos.  [default: the best for the data]",
)
@click.option("--towers", metavar="T", help="What lora and full train: both, image or text.")
@click.option("--from-scratch", is_flag=True, help="With full: start from random weights.")
@click.option("--epochs", type=int, help="The most passes over the pairs.")
@click.option("--minutes", type=float, help="Fit the training steps into this time.")
@click.option("--batch-size", type=int, help="Pairs a step, over all processes.")
@click.option("--chunk-size", type=int, help="Pairs held in memory at once. Changes no result.")
@click.option("--learning-rate", type=float)
@click.option("--rank", type=int, help="The rank of lora's matrices.")
@click.option("--max-drift", type=float, help="How far general search may move. 4 sets no limit.")
@click.option("--checkpoint-minutes", type=float, help="The time between checkpoints.")
@click.option("--seed", type=int)
@with_data
@library_option
@model_option
@exact_option
@json_option
def finetune(
    data: "Data",
    out: str | None,
    check: bool,
    library: str | None,
    model: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Teach a model the captions in DATA, and measure whether it helped.

    DATA is a folder of photos with a metadata.csv or with .txt captions, a table, COCO JSON,
    Parquet, WebDataset, hf:OWNER/NAME or library:captions (the library's own captioned photos).
    After a stop, the same command carries on.

    Without captions, it learns a head that says which photos are similar: from a folder for each
    group, a label column or labels:SET (what was confirmed in that set), or from photos alone.
    """
    from picsift.finetune import HeadReport, check_data, run

    given = {name: value for name, value in options.items() if value is not None}
    data = with_library_data(data, library, model=model)
    if check:
        with progress_bar() as progress:
            checked = check_data(data, progress=progress, **given)
        if as_json:
            print_json(checked)
        else:
            _note_check(checked, listed=len(checked.skipped))
        return
    if not out:
        raise click.UsageError("Name a folder for the result with --out.")
    given["model"] = model or _model_of(library)
    if not run.is_first_process():
        run.finetune(data, out, **given)
        return

    with progress_bar() as progress:
        report = run.finetune(data, out, progress=progress, on_check=_note_check, **given)
    notes(report.notes)
    if as_json:
        print_json(report)
    else:
        if isinstance(report, HeadReport):
            _print_head(report)
        else:
            _print_scores({"before": report.before, "after": report.after})
            _print_findings(report)
        line(f"Report: {report.illustrated}")
    if not report.improved:
        note(report.verdict)
        raise click.exceptions.Exit(NOT_IMPROVED)
    if not as_json:
        line(report.verdict)
        line(f'Use it with: picsift model "{report.out}"')


@click.command()
@click.option(
    "--split", metavar="NAME", help="A split, or all.  [default: test if given, else all]"
)
@with_data
@library_option
@model_option
@exact_option
@json_option
def evaluate(
    data: "Data",
    split: str | None,
    library: str | None,
    model: str | None,
    exact: bool,
    as_json: bool,
) -> None:
    """Measure how well a model matches the photos and captions in DATA."""
    from picsift.finetune import run

    with progress_bar() as progress:
        chosen, data = model or _model_of(library), with_library_data(data, library, model=model)
        result = run.evaluate(data, model=chosen, split=split, exact=exact, progress=progress)
    _note_check(result.data)
    if as_json:
        print_json(result)
    else:
        _print_scores({result.split: result})


@click.command()
@click.argument("model", required=False)
@click.option("--out", metavar="DIR", required=True, help="A new folder for the converted model.")
@library_option
@json_option
def convert(model: str | None, out: str, library: str | None, as_json: bool) -> None:
    """Write MODEL in the format of transformers and sentence-transformers.

    MODEL is a SigLIP or CLIP model in OpenCLIP's format, tuned or not. It defaults to the
    library's model. The result is written only if it gives the same vectors.
    """
    from picsift.embedder import conversion

    with progress_bar() as progress:
        result = conversion.convert(model or _model_of(library), out, progress=progress)
    if as_json:
        print_json(result)
    else:
        cosine = min(result.image_cosine, result.text_cosine)
        line(f"Wrote a {result.architecture} to {result.out}. Its README.md shows how to load it.")
        line(f"Its vectors match the source's, with a cosine of at least {cosine:.5f}.")


def _model_of(folder: str | None) -> str:
    with Library(folder) as library:
        return loadable_name(library.status().model)


def _note_check(check: "DataCheck", listed: int = _LISTED) -> None:
    note(f"Read {check.source} as {check.read_as}.")
    for name, size in check.splits.items():
        kinds = "" if check.kind == "photos" else f", {counted(size.captions, check.kind[:-1])}"
        note(f"  {name}: {counted(size.photos, 'photo')}{kinds}")
    if check.labels:
        note(f"  and {counted(check.labels, 'label')}, which are learned with the captions")
    notes(check.notes)
    if check.skipped:
        note(f"Left out {counted(len(check.skipped), 'row')}:")
    for row in check.skipped[:listed]:
        note("  " + ": ".join(filter(None, (row.where, row.path, row.reason))))
    if len(check.skipped) > listed:
        note(f"  and {len(check.skipped) - listed:,} more, which `finetune --check` lists.")


def _print_head(report: "HeadReport") -> None:
    names = {"first": "nearest is right", "nearest5": "right among 5 nearest"}
    line(f"{'':24}{'before':>7}{'after':>8}")
    for key, name in (names | {"precision": "average precision"}).items():
        if (before := getattr(report.before, key)) is not None:
            line(f"{name:24}{before:7.1%}{getattr(report.after, key):8.1%}")
    if report.improved:
        print_trade_off(report.trade_off)


def _print_findings(report: "Report") -> None:
    how = f"tested in turn ({report.folds}-fold cross-validation)" if report.folds else "held out"
    tested = counted(report.after.image_to_text.queries, "photo")
    line(f"{tested} were {how}, and each caption searched among {report.gallery:,}.")
    if labelling := report.zero_shot:
        change = f"{labelling.before:.1%} before, {labelling.after:.1%} after"
        line(f"Zero-shot accuracy on {counted(labelling.labels, 'label')}: {change}")
        gained = [each for each in report.label_changes if each.after > each.before]
        lost = [each for each in report.label_changes[::-1] if each.after < each.before]
        for title, changes in (("gained", gained), ("lost", lost)):
            for each in changes[:3]:
                photos = counted(each.photos, "photo")
                line(f"  {title}: {each.label}, {each.before:.0%} to {each.after:.0%} of {photos}")
    if curve := report.learning_curve:
        points = ", ".join(f"{each.photos:,}: {each.mean_recall:.1%}" for each in curve.points)
        line(f"Search score (mean recall) by the number of training photos: {points}")
        line(curve.advice)


def _print_scores(rows: Mapping[str, "Scores"]) -> None:
    line(f"{'':24}{'R@1':>7}{'R@5':>8}{'R@10':>8}   R@1, 95% interval")
    for direction in ("text_to_image", "image_to_text"):
        for name, scores in rows.items():
            recall = getattr(scores, direction)
            low, high = recall.intervals["r1"]
            line(
                f"{direction.replace('_', ' ') + ', ' + name:24}"
                f"{recall.r1:7.1%}{recall.r5:8.1%}{recall.r10:8.1%}   {low:.1%} to {high:.1%}"
            )
