"""`Library`, the Python API. Each method forwards to the service of one feature."""

import functools
import os
import weakref
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Self, TypeVar

from picsift.adding.library_indexer import LibraryIndexer
from picsift.adding.passes import Passes
from picsift.adding.picture_text import OcrPass
from picsift.adding.uploads import UploadReceiver
from picsift.albums.contents import AlbumContents
from picsift.albums.editor import AlbumEditor
from picsift.browsing.browser import PhotoBrowser
from picsift.browsing.corrections import PhotoEditor
from picsift.browsing.picture_reader import PictureReader
from picsift.browsing.videos import Videos
from picsift.catalogue.filters.facets import Filter
from picsift.catalogue.paths import AnyPath
from picsift.clusters.cluster_names import ClusterNames
from picsift.clusters.clustering import PhotoClusterer
from picsift.duplicates.finder import DuplicateFinder
from picsift.duplicates.remover import DuplicateRemover
from picsift.errors import disk_errors
from picsift.exports.label_exporter import LabelExporter
from picsift.exports.people import PeopleExporter
from picsift.exports.photo_exporter import PhotoExporter
from picsift.exports.vectors import VectorExporter
from picsift.labels.corrections import LabelCorrections
from picsift.labels.label_sets import LabelSets
from picsift.labels.labeller import PhotoLabeller
from picsift.labels.updater import LabelSetUpdater
from picsift.library.arguments import taking_pictures
from picsift.library.services import Services
from picsift.management.forgetting import PhotoForgetter
from picsift.management.model_switcher import ModelSwitcher
from picsift.management.training_data import TrainingData, is_library_source, set_named
from picsift.management.undo_history import UndoHistory
from picsift.people.decisions import PeopleEditor
from picsift.people.directory import PeopleDirectory
from picsift.people.face_pass import FacePass
from picsift.recognition.enrolment import GroupEnrolment
from picsift.recognition.service import RecognitionService
from picsift.search.service import SearchService
from picsift.store.models import Models
from picsift.store.photo_vectors import PhotoVectors
from picsift.store.storage import DROPPED, Storage
from picsift.timeline.highlights import Highlights
from picsift.timeline.stacks import Timeline
from picsift.timeline.trips import Trips
from picsift.vectors import Vectors

if TYPE_CHECKING:
    from picsift.finetune import Data

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_Service = TypeVar("_Service")
_Method = Callable[Concatenate["Library", _Arguments], _Result]


def forward(
    service: Callable[[Services], _Service],
    method: Callable[Concatenate[_Service, _Arguments], _Result],
) -> _Method[_Arguments, _Result]:
    """Make a service's method a method of `Library`, with the same signature and docstring."""

    @functools.wraps(method)
    def call(self: "Library", /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        return method(service(self._services), *args, **kwargs)

    return call


def after_relabelling(method: _Method[_Arguments, _Result]) -> _Method[_Arguments, _Result]:
    """Apply pending label corrections first. They are stored at once, but applied when needed."""

    @functools.wraps(method)
    def call(self: "Library", /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        self.relabel()
        return method(self, *args, **kwargs)

    return call


def taking_filter(method: _Method[_Arguments, _Result]) -> _Method[_Arguments, _Result]:
    """Pass the method's `where` argument through `Services.prepare_filter`."""

    @functools.wraps(method)
    def call(self: "Library", /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        if isinstance(where := kwargs.get("where"), Filter):
            kwargs["where"] = self._services.prepare_filter(where)
        return method(self, *args, **kwargs)

    return call


class Library:
    """A folder that holds a catalogue of photos and all that is derived from it.

    It is created if need be, and no model loads until one is needed. Threads and processes may
    share one. `folder` defaults to $PICSIFT_LIBRARY, else to the user's data folder. `model` is
    used instead of the library's own while this object is open. `exact` embeds in fp32. `qdrant` is
    the URL of a Qdrant server to use instead of the embedded engine.

    Many methods share some arguments. `where` is a `Filter`. `limit` and `offset` choose a page of
    the results. `progress` is a function that is called with each `Progress` of slow work.
    """

    @disk_errors()
    def __init__(
        self,
        folder: AnyPath | None = None,
        *,
        model: AnyPath | None = None,
        exact: bool = False,
        qdrant: str | None = None,
    ) -> None:
        storage = Storage(folder, qdrant)
        self._close = weakref.finalize(self, storage.close)
        self.folder: Path = storage.folder
        self.dropped_folder: Path = storage.folder / DROPPED  # where `receive` keeps photos
        self._services = Services(storage, os.fspath(model) if model else None, exact=exact)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the catalogue and the search indexes, and stop the decoder processes."""
        self._close()

    index = forward(lambda s: s.indexer, LibraryIndexer.index)
    rescan = forward(lambda s: s.indexer, LibraryIndexer.rescan)
    catch_up = forward(lambda s: s.indexer, LibraryIndexer.catch_up)
    passes = forward(lambda s: s.passes, Passes.switches)
    turn = forward(lambda s: s.passes, Passes.turn)
    receive = forward(lambda s: s.uploads, UploadReceiver.receive)
    receive_sidecar = forward(lambda s: s.uploads, UploadReceiver.receive_sidecar)
    forget = forward(lambda s: s.forgetter, PhotoForgetter.forget)
    forgotten_files = forward(lambda s: s.forgetter, PhotoForgetter.forgotten_files)
    bring_back = forward(lambda s: s.forgetter, PhotoForgetter.bring_back)

    photos = taking_filter(forward(lambda s: s.browser, PhotoBrowser.photos))
    browse = taking_filter(forward(lambda s: s.browser, PhotoBrowser.browse))
    choices = forward(lambda s: s.browser, PhotoBrowser.choices)
    photo = forward(lambda s: s.browser, PhotoBrowser.photo)
    photos_by_id = forward(lambda s: s.browser, PhotoBrowser.photos_by_id)
    leading = forward(lambda s: s.browser, PhotoBrowser.leading)
    files_of = forward(lambda s: s.browser, PhotoBrowser.files_of)
    tags_of = forward(lambda s: s.browser, PhotoBrowser.tags_of)
    labels_of = after_relabelling(forward(lambda s: s.browser, PhotoBrowser.labels_of))
    folders = forward(lambda s: s.browser, PhotoBrowser.folders)
    subfolders = forward(lambda s: s.browser, PhotoBrowser.subfolders)
    missing_files = forward(lambda s: s.browser, PhotoBrowser.missing_files)
    revision = forward(lambda s: s.browser, PhotoBrowser.revision)
    status = forward(lambda s: s.browser, PhotoBrowser.status)
    disk_use = forward(lambda s: s.browser, PhotoBrowser.disk_use)

    timeline = taking_filter(forward(lambda s: s.timeline, Timeline.timeline))
    months = taking_filter(forward(lambda s: s.timeline, Timeline.months))
    put_on_top = forward(lambda s: s.timeline, Timeline.put_on_top)
    highlights = forward(lambda s: s.highlights, Highlights.highlights)

    thumbnail = forward(lambda s: s.viewer, PictureReader.thumbnail)
    thumbnails_to_come = forward(lambda s: s.viewer, PictureReader.thumbnails_to_come)
    picture = forward(lambda s: s.viewer, PictureReader.picture)
    preview = forward(lambda s: s.viewer, PictureReader.preview)
    text_of = forward(lambda s: s.picture_text, OcrPass.text_of)
    transcript = forward(lambda s: s.videos, Videos.transcript)
    video_file = forward(lambda s: s.videos, Videos.video_file)
    playback = forward(lambda s: s.videos, Videos.playback)
    video_piece = forward(lambda s: s.videos, Videos.video_piece)
    vectors = forward(lambda s: s.vectors, PhotoVectors.vectors)
    embed = taking_pictures(forward(lambda s: s.vectors, PhotoVectors.embed))

    search = taking_pictures(taking_filter(forward(lambda s: s.search, SearchService.search)))
    interpret = forward(lambda s: s.search, SearchService.interpret)
    warm = forward(lambda s: s.search, SearchService.warm)
    update_search_index = forward(lambda s: s.search, SearchService.update_search_index)

    favourite = forward(lambda s: s.editor, PhotoEditor.favourite)
    hide = forward(lambda s: s.editor, PhotoEditor.hide)
    correct = forward(lambda s: s.editor, PhotoEditor.correct)
    revert = forward(lambda s: s.editor, PhotoEditor.revert)

    albums = forward(lambda s: s.album_contents, AlbumContents.albums)
    album = after_relabelling(forward(lambda s: s.album_contents, AlbumContents.album))
    album_picks = forward(lambda s: s.album_contents, AlbumContents.album_picks)
    create_album = forward(lambda s: s.albums, AlbumEditor.create_album)
    add_to_album = forward(lambda s: s.albums, AlbumEditor.add_to_album)
    remove_from_album = forward(lambda s: s.albums, AlbumEditor.remove_from_album)
    saved_searches = forward(lambda s: s.albums, AlbumEditor.saved_searches)
    save_search = forward(lambda s: s.albums, AlbumEditor.save_search)
    rename_album = rename_search = forward(lambda s: s.albums, AlbumEditor.rename_album)
    mark = forward(lambda s: s.albums, AlbumEditor.mark)
    remove_album = remove_search = forward(lambda s: s.albums, AlbumEditor.remove_album)

    trips = forward(lambda s: s.trips, Trips.trips)
    rename_trip = forward(lambda s: s.trips, Trips.rename_trip)
    place_map = taking_filter(forward(lambda s: s.timeline, Timeline.place_map))

    classify = taking_pictures(forward(lambda s: s.labeller, PhotoLabeller.classify))
    save_labels = forward(lambda s: s.label_sets, LabelSets.save_labels)
    label_sets = forward(lambda s: s.label_sets, LabelSets.label_sets)
    label_set = forward(lambda s: s.label_sets, LabelSets.label_set)
    labelled = forward(lambda s: s.label_sets, LabelSets.labelled)
    review = taking_filter(forward(lambda s: s.label_sets, LabelSets.review))
    labelled_among = forward(lambda s: s.label_sets, LabelSets.labelled_among)
    with_label = taking_filter(forward(lambda s: s.label_sets, LabelSets.with_label))
    label_counts = taking_filter(forward(lambda s: s.label_sets, LabelSets.label_counts))
    label_with = taking_pictures(forward(lambda s: s.labeller, PhotoLabeller.label_with))
    confirm = forward(lambda s: s.label_corrections, LabelCorrections.confirm)
    confirm_each = forward(lambda s: s.label_corrections, LabelCorrections.confirm_each)
    relabel = forward(lambda s: s.label_updater, LabelSetUpdater.relabel)
    rename_label = forward(lambda s: s.label_corrections, LabelCorrections.rename_label)
    rename_set = forward(lambda s: s.label_corrections, LabelCorrections.rename_set)
    remove_labels = forward(lambda s: s.label_corrections, LabelCorrections.remove_labels)
    undoable = forward(lambda s: s.undo_history, UndoHistory.undoable)
    undo = forward(lambda s: s.undo_history, UndoHistory.undo)

    export = forward(lambda s: s.exporter, LabelExporter.export)
    export_corrections = forward(lambda s: s.exporter, LabelExporter.export_corrections)
    export_vectors = taking_filter(
        forward(lambda s: s.vector_exports, VectorExporter.export_vectors)
    )
    export_to_qdrant = taking_filter(
        forward(lambda s: s.vector_exports, VectorExporter.export_to_qdrant)
    )
    tables = forward(lambda s: s.exporter, LabelExporter.tables)
    copy = forward(lambda s: s.copier, PhotoExporter.copy)
    zipped = forward(lambda s: s.copier, PhotoExporter.zipped)
    originals = forward(lambda s: s.copier, PhotoExporter.originals)

    cluster = taking_filter(forward(lambda s: s.clusterer, PhotoClusterer.cluster))
    save_clusters = forward(lambda s: s.clusterer, PhotoClusterer.save_clusters)
    name_cluster = forward(lambda s: s.cluster_names, ClusterNames.name_cluster)
    named_clusters = forward(lambda s: s.cluster_names, ClusterNames.named)
    cluster_count = taking_filter(forward(lambda s: s.cluster_names, ClusterNames.cluster_count))
    keep_cluster_count = taking_filter(
        forward(lambda s: s.cluster_names, ClusterNames.keep_cluster_count)
    )
    map = taking_filter(forward(lambda s: s.clusterer, PhotoClusterer.map))

    duplicates = forward(lambda s: s.duplicate_finder, DuplicateFinder.duplicates)
    spares = forward(lambda s: s.duplicate_remover, DuplicateRemover.spares)
    trash = forward(lambda s: s.duplicate_remover, DuplicateRemover.trash)

    groups = forward(lambda s: s.enrolment, GroupEnrolment.groups)
    enrol = forward(lambda s: s.enrolment, GroupEnrolment.enrol)
    enrol_folders = forward(lambda s: s.enrolment, GroupEnrolment.enrol_folders)
    unenrol = forward(lambda s: s.enrolment, GroupEnrolment.unenrol)
    reject = forward(lambda s: s.enrolment, GroupEnrolment.reject)
    verify = forward(lambda s: s.recognition, RecognitionService.verify)
    identify = forward(lambda s: s.recognition, RecognitionService.identify)

    face_terms = forward(lambda s: s.face_pass, FacePass.terms)
    face_status = forward(lambda s: s.face_pass, FacePass.status)
    find_people = forward(lambda s: s.face_pass, FacePass.find)
    forget_faces = forward(lambda s: s.face_pass, FacePass.forget)
    people = forward(lambda s: s.people, PeopleDirectory.people)
    person = forward(lambda s: s.people, PeopleDirectory.person)
    faces_of = forward(lambda s: s.people, PeopleDirectory.faces_of)
    faces_in = forward(lambda s: s.people, PeopleDirectory.faces_in)
    moments_of = forward(lambda s: s.people, PeopleDirectory.moments_of)
    face = forward(lambda s: s.people, PeopleDirectory.face)
    portrait = forward(lambda s: s.people, PeopleDirectory.portrait)
    likely_merges = forward(lambda s: s.people, PeopleDirectory.likely_merges)
    who_is = forward(lambda s: s.people, PeopleDirectory.who_is)
    name_person = forward(lambda s: s.people_editor, PeopleEditor.name)
    remove_name = forward(lambda s: s.people_editor, PeopleEditor.remove_name)
    merge_people = forward(lambda s: s.people_editor, PeopleEditor.merge)
    keep_apart = forward(lambda s: s.people_editor, PeopleEditor.distinguish)
    hide_people = forward(lambda s: s.people_editor, PeopleEditor.hide)
    name_faces = forward(lambda s: s.people_editor, PeopleEditor.name_faces)
    reject_faces = forward(lambda s: s.people_editor, PeopleEditor.reject)
    latest_decision = forward(lambda s: s.people_editor, PeopleEditor.latest)
    undo_people = forward(lambda s: s.people_editor, PeopleEditor.undo)
    verify_faces = forward(lambda s: s.recognition, RecognitionService.verify_faces)
    identify_faces = forward(lambda s: s.recognition, RecognitionService.identify_faces)
    export_people = forward(lambda s: s.people_exports, PeopleExporter.export)

    training_data = forward(lambda s: s.training_data, TrainingData.training_data)
    count_captioned = forward(lambda s: s.training_data, TrainingData.count_captioned)
    audit = forward(lambda s: s.training_data, TrainingData.audit)
    doubts = forward(lambda s: s.training_data, TrainingData.doubts)

    models = forward(lambda s: s.models, Models.known)
    embedder = forward(lambda s: s.models, Models.embedder)
    use_model = forward(lambda s: s.model_switcher, ModelSwitcher.use_model)
    previous_model = forward(lambda s: s.model_switcher, ModelSwitcher.previous_model)
    drop_model = forward(lambda s: s.model_switcher, ModelSwitcher.drop_model)


def with_library_data(data: "Data", library: AnyPath | None, *, model: str | None = None) -> "Data":
    """Give `data` the library's vectors, and look up `labels:SET` or `library:captions`."""
    from picsift.finetune.data.kinds import LibraryData

    def stored(fingerprint: str, paths: Sequence[Path]) -> dict[Path, Vectors]:
        with Library(library) as opened:
            return opened._services.training_data.stored_vectors(fingerprint, paths)

    if not is_library_source(data):
        return data if isinstance(data, LibraryData) else LibraryData(**vars(data), stored=stored)
    with Library(library, model=model) as opened:
        return replace(opened.training_data(set_named(data)), limit=data.limit)
