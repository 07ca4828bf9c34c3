"""The adapter method, and the folder that every method writes."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from picsift.embedder import Embedder
from picsift.errors import Cancelled, InputError
from picsift.finetune import Data, evaluate, finetune
from picsift.finetune.captions.export import folded
from picsift.finetune.captions.report import verdict
from picsift.finetune.data.checking import open_splits
from picsift.finetune.output.workspace import Workspace
from picsift.finetune.retrieval import EmbeddedPairs
from picsift.library import with_library_data
from picsift.progress import silent
from tests.embedder.conftest import plain_vectors
from tests.finetune.shapes import write_shapes, write_table

# A model of random weights has no general search to keep.
FREE = {"max_drift": 4}
QUICK = {"epochs": 1, "objective": "infonce"}


@pytest.fixture(scope="module")
def tuned(shapes, tiny_model, tmp_path_factory):
    return finetune(shapes, tmp_path_factory.mktemp("tuned"), model=tiny_model, **FREE)


@pytest.fixture(scope="module")
def with_own_split(tiny_model, tmp_path_factory):
    """A run on data that has labels, and a test split that is large enough to stand alone."""
    folder = tmp_path_factory.mktemp("split")
    rows = write_shapes(folder, 600)
    for number, row in enumerate(rows):
        row["split"] = "train" if number < 240 else "val" if number < 300 else "test"
        row["label"] = "kind " + row["caption"].split()[2]
    write_table(folder, rows)
    return finetune(folder, tmp_path_factory.mktemp("tuned"), model=tiny_model, **FREE)


def plain_open_clip(folder, data):
    import open_clip

    model, preprocess = open_clip.create_model_from_pretrained(f"local-dir:{folder}")
    tokenizer = open_clip.get_tokenizer(f"local-dir:{folder}")
    with open_splits(data, silent) as (splits, _), torch.no_grad():
        pairs = splits.gallery()
        pixels = torch.stack([preprocess(Image.open(photo.path)) for photo in pairs.photos])
        images = model.eval().encode_image(pixels, normalize=True)
        texts = model.encode_text(tokenizer(list(pairs.captions)), normalize=True)
    return EmbeddedPairs(pairs, images.numpy(), texts.numpy()).results(pairs.among(splits.test))


def test_the_adapter_helps_and_plain_open_clip_agrees(tuned, shapes):
    assert tuned.improved
    assert tuned.gain_interval[0] > 0
    recall = plain_open_clip(tuned.out, shapes).scores().mean_recall
    assert recall == pytest.approx(tuned.after.mean_recall, abs=0.1)  # an estimate from the folds


def test_the_adapter_keeps_the_image_fingerprint(tuned, tiny_model):
    base, new = Embedder(tiny_model).info, Embedder(tuned.out).info
    assert new.image_fingerprint == base.image_fingerprint
    assert new.text_fingerprint != base.text_fingerprint
    assert not tuned.needs_reindex


def test_a_tuned_model_prepares_and_embeds_nothing_again(tuned, shapes, tiny_model, tmp_path):
    texts, steps = ["a small red circle", "a large blue square"], []
    Embedder(tiny_model).embed_texts(texts, cache=True)
    again = finetune(shapes, tmp_path / "again", model=tuned.out, **QUICK, **FREE)
    moved = Path(again.out).rename(tmp_path / "moved")
    for folder in (tuned.out, moved):
        vectors = Embedder(folder).embed_texts(texts, steps.append, cache=True)
        plain = plain_vectors(folder, [Image.new("RGB", (9, 9))], texts)[1]
        untuned = Embedder(tiny_model).embed_texts(texts)
        assert np.linalg.norm(vectors - plain) < np.linalg.norm(untuned - plain) / 3
    assert steps == []


def test_a_tuned_model_outlives_its_base(shapes, tiny_model, tmp_path):
    base = shutil.copytree(tiny_model, tmp_path / "base")
    out = finetune(shapes, tmp_path / "out", model=base, seed=3, **QUICK, **FREE).out
    in_use = Embedder(out)
    in_use.warm()
    shutil.rmtree(base)
    derived = in_use.embed_texts(["a red circle"])
    assert (derived @ Embedder(out).embed_texts(["a red circle"]).T).item() > 0.995


def test_evaluate_repeats_the_reports_figures_from_cached_vectors(with_own_split, tiny_model):
    stages, report = [], with_own_split
    result = evaluate(report.data.source, model=tiny_model, progress=stages.append)
    assert (result.text_to_image, result.image_to_text) == (
        report.before.text_to_image,
        report.before.image_to_text,
    )
    assert not [state for state in stages if state.stage in ("Reading photos", "Reading captions")]
    recall = plain_open_clip(report.out, report.data.source).scores().mean_recall
    assert recall == pytest.approx(report.after.mean_recall, abs=0.05)


def test_a_small_set_tests_every_photo_and_a_given_split_only_its_own(tuned, with_own_split):
    given = with_own_split.data.splits["train"].photos
    for report, folds, photos in ((tuned, 5, 180), (with_own_split, 0, given)):
        assert (report.folds, report.gallery, report.after.image_to_text.queries) == (
            folds,
            300,
            300,
        )
        points = report.learning_curve.points
        expected = [share * photos for share in (0, 0.25, 0.5, 1)]
        assert [point.photos for point in points] == pytest.approx(expected, abs=5)
        assert max(points[0].mean_recall, points[1].mean_recall) < points[-1].mean_recall
        assert points[-1].mean_recall == report.after.mean_recall
        assert report.learning_curve.advice in Path(report.illustrated).read_text("utf-8")


def test_labels_are_learned_and_named_only_in_the_private_report(with_own_split, tuned):
    labelling, changes = with_own_split.zero_shot, with_own_split.label_changes
    assert (labelling.labels, labelling.photos, labelling.improved) == (5, 300, True)
    assert labelling.after > labelling.before + 0.3
    assert labelling.after == pytest.approx(np.mean([each.after for each in changes]))
    assert changes[0].after - changes[0].before > changes[-1].after - changes[-1].before
    assert changes[0].label in Path(with_own_split.illustrated).read_text("utf-8")
    for file in Path(with_own_split.out).iterdir():
        assert changes[0].label.encode() not in file.read_bytes()
    assert tuned.zero_shot is None


def test_shuffled_captions_are_not_said_to_help(tuned, tiny_model, tmp_path):
    rows = write_shapes(tmp_path / "data", 120)
    captions = np.random.default_rng(0).permutation([row["caption"] for row in rows])
    write_table(
        tmp_path / "data", [r | {"caption": c} for r, c in zip(rows, captions, strict=True)]
    )
    report = finetune(tmp_path / "data", tmp_path / "out", model=tiny_model, epochs=15, **FREE)
    assert not report.improved and "helped" not in report.verdict
    assert 'class="verdict good"' in Path(tuned.illustrated).read_text("utf-8")
    assert not re.search(r'class="[^"]*good', Path(report.illustrated).read_text("utf-8"))


def test_only_the_verdict_is_coloured_since_single_figures_may_be_chance(with_own_split):
    page = Path(with_own_split.illustrated).read_text("utf-8")
    assert 'class="verdict good"' in page
    assert not re.search(r'<td class="(good|bad)', page)


def test_a_gain_in_labelling_alone_is_in_the_verdict(with_own_split):
    same, labelling = with_own_split.before, with_own_split.zero_shot
    said = verdict(same, same, (-0.01, 0.01), labelling)
    assert said.startswith("Fine-tuning did not help")
    assert f"better, with {labelling.after:.1%} right" in said
    by_chance = replace(labelling, improved=False)
    assert verdict(same, same, (-0.01, 0.01), by_chance).endswith("Keep the base model.")


def test_a_few_photos_are_no_reason_to_stop_adding_captions(folder, tiny_model, tmp_path):
    write_shapes(folder, 12)
    report = finetune(folder, tmp_path / "out", model=tiny_model, learning_rate=1e-12, **QUICK)
    assert "too few photos to tell" in report.learning_curve.advice


def test_files_that_the_library_has_indexed_are_not_embedded_again(library, folder, tiny_model):
    for row in write_shapes(folder, 20):  # pictures that no other test has left in the cache
        Image.open(folder / row["file_name"]).resize((43, 35)).save(folder / row["file_name"])
    library.index(folder)
    Image.frombytes("RGB", (9, 9), os.urandom(243)).save(folder / "0.png")
    steps, data = [], with_library_data(Data(source=folder), library.folder)
    evaluate(data, model=tiny_model, progress=steps.append)
    assert {step.total for step in steps if step.stage == "Reading photos"} == {1}


def test_a_librarys_captioned_photos_are_not_embedded_again(library, folder, tiny_model, tmp_path):
    rows = write_shapes(folder, 31)
    for row in rows:  # pictures that no other test has left in the cache
        Image.open(folder / row["file_name"]).resize((41, 37)).save(folder / row["file_name"])
    write_table(folder, [row | {"Category": row["caption"].split()[-1]} for row in rows[:30]])
    library.index(folder)
    assert library.count_captioned() == 30
    library.hide([folder / "0.png"])
    steps, data = [], library.training_data()
    report = finetune(data, tmp_path / "out", model=tiny_model, progress=steps.append, **QUICK)
    assert (report.gallery, report.zero_shot.labels) == (29, 3)
    assert "Reading photos" not in {step.stage for step in steps}


def test_the_folder_holds_figures_alone_and_the_private_report_lies_beside_it(tuned, shapes):
    out = Path(tuned.out)
    assert (
        json.loads((out / "report.json").read_bytes())["after"]["mean_recall"]
        == tuned.after.mean_recall
    )
    page = Path(tuned.illustrated)
    assert page.parent == out.parent and page.stat().st_mode & 0o77 == 0
    for private in (str(out.parent), shapes.name, ".png", tuned.examples[0].query, "image/jpeg"):
        assert private in page.read_text("utf-8")
        assert not [file for file in out.iterdir() if private.encode() in file.read_bytes()]
    assert all(
        tuned.verdict in (out / name).read_text("utf-8") for name in ("README.md", "report.html")
    )
    assert not list(out.parent.glob(".*partial"))


@pytest.mark.parametrize("method", ["adapter", "lora"])
@pytest.mark.slow
def test_one_bar_covers_the_whole_run(shapes, tiny_model, tmp_path, method):
    steps = []
    options = {"method": method, "epochs": 2, "batch_size": 128, "progress": steps.append}
    finetune(shapes, tmp_path / "out", model=tiny_model, **options)
    shares = [step.fraction for step in steps]
    assert shares == sorted(shares) and shares[0] == 0 and 0.9 < shares[-1] <= 1
    training = [step.fraction for step in steps if step.unit == "steps" and step.done]
    assert len(set(training)) == len(training) >= 4
    for stage in {step.stage for step in steps}:  # a count never starts over under the same name
        counts = [step.done for step in steps if step.stage == stage]
        assert counts == sorted(counts), stage


def test_a_file_in_the_reports_place_is_not_replaced(tmp_path):
    (tmp_path / "out.report.html").write_text("mine")
    with pytest.raises(InputError, match="in the report's way"):
        finetune("no such data", tmp_path / "out")


def test_drift_is_held_under_its_limit_by_blending(with_own_split, tiny_model, tmp_path):
    limit, data = with_own_split.drift / 4, with_own_split.data.source
    held = finetune(
        data,
        tmp_path / "out",
        model=tiny_model,
        max_drift=limit,
        objective=with_own_split.objective,
    )
    assert held.drift <= limit
    assert held.stages[0].blends_tried[-1].weight < 1


def test_captions_stay_text_in_a_page_that_fetches_nothing(tiny_model, tmp_path):
    rows = write_shapes(tmp_path / "data", 30)
    write_table(tmp_path / "data", [r | {"caption": r["caption"] + "<script>"} for r in rows])
    finetune(tmp_path / "data", tmp_path / "out", model=tiny_model, **QUICK)
    page = (tmp_path / "out.report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert page.count(' src="') == page.count(' src="data:image/jpeg') > 0


@pytest.mark.parametrize(
    ("weights", "apply"),
    [
        ({"text_projection": (5, 3)}, lambda w, x: x @ w["text_projection"]),
        ({"text.proj.weight": (3, 5)}, lambda w, x: x @ w["text.proj.weight"].T),
        (
            {"text.text_projection.weight": (3, 5), "text.text_projection.bias": (3,)},
            lambda w, x: torch.nn.functional.linear(x, *w.values()),
        ),
    ],
)
def test_the_map_folds_into_each_kind_of_projection(weights, apply):
    torch.manual_seed(0)
    weights = {name: torch.randn(shape) for name, shape in weights.items()}
    matrix, x = torch.randn(3, 3), torch.randn(4, 5)
    np.testing.assert_allclose(
        apply(folded(weights, matrix), x), apply(weights, x) @ matrix.T, atol=1e-5
    )


def test_a_folder_in_use_is_refused_before_any_work(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for out in (tmp_path, tmp_path / "notes.txt"):
        with pytest.raises(InputError, match="already in use"):
            finetune("no such data", out)
    assert os.listdir(tmp_path) == ["notes.txt"]


def test_files_that_appear_meanwhile_are_kept_and_so_is_the_result(tmp_path):
    workspace = Workspace(tmp_path / "out")
    with pytest.raises(InputError, match="the result is in"), workspace.claim(0):
        (workspace.draft / "model").write_text("trained")
        (tmp_path / "out").mkdir()
        (tmp_path / "out/model").write_text("mine")
        workspace.publish()
    assert (tmp_path / "out/model").read_text() == "mine"
    assert (workspace.draft / "model").read_text() == "trained"


def test_a_second_run_or_a_full_disk_is_refused_at_the_start(tmp_path):
    first, second = Workspace(tmp_path / "out"), Workspace(tmp_path / "out")
    with first.claim(0), pytest.raises(InputError, match="Another"), second.claim(0):
        pass
    with pytest.raises(InputError, match="free disk space"), second.claim(10**18):
        pass


def test_a_cancelled_run_leaves_nothing(shapes, tiny_model, tmp_path):
    def cancel(state):
        if state.stage == "Writing the model":
            raise Cancelled

    with pytest.raises(Cancelled):
        finetune(shapes, tmp_path / "out", model=tiny_model, **QUICK, progress=cancel)
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "magic"}, "adapter, lora, full"),
        ({"epochs": 0}, "above 0"),
        ({"learning_rate": float("nan")}, "above 0"),
        ({"batch_size": 1}, "at least 2"),
        ({"towers": "image"}, "use lora or full"),
        ({"method": "lora", "from_scratch": True}, "needs the method full"),
    ],
)
def test_bad_settings_are_refused(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        finetune("no such data", tmp_path, **options)


def test_importing_loads_no_torch():
    code = "import sys, picsift.finetune; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])
