"""Build the service of each feature, and give each the others that it needs."""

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
from picsift.catalogue.people import listing
from picsift.clusters.cluster_names import ClusterNames
from picsift.clusters.clustering import PhotoClusterer
from picsift.duplicates.finder import DuplicateFinder
from picsift.duplicates.remover import DuplicateRemover
from picsift.exports.label_exporter import LabelExporter
from picsift.exports.people import PeopleExporter
from picsift.exports.photo_exporter import PhotoExporter
from picsift.exports.vectors import VectorExporter
from picsift.labels.corrections import LabelCorrections
from picsift.labels.label_sets import LabelSets
from picsift.labels.labeller import PhotoLabeller
from picsift.labels.prompts import LabelPrompts
from picsift.labels.set_classifiers import SetClassifiers
from picsift.labels.updater import LabelSetUpdater
from picsift.management.forgetting import PhotoForgetter
from picsift.management.model_switcher import ModelSwitcher
from picsift.management.training_data import TrainingData
from picsift.management.undo_history import UndoHistory
from picsift.people.decisions import PeopleEditor
from picsift.people.directory import PeopleDirectory
from picsift.people.face_pass import FacePass
from picsift.recognition.enrolment import GroupEnrolment
from picsift.recognition.face_matcher import FaceMatcher
from picsift.recognition.group_matcher import GroupMatcher
from picsift.recognition.service import RecognitionService
from picsift.search.service import SearchService
from picsift.store.models import Models
from picsift.store.photo_vectors import PhotoVectors
from picsift.store.storage import Storage
from picsift.timeline.highlights import Highlights
from picsift.timeline.stacks import Timeline
from picsift.timeline.trips import Trips


class Services:
    """The services of one open library. Building them loads no model."""

    def __init__(self, storage: Storage, model: str | None, *, exact: bool) -> None:
        self.storage = storage
        self.models = models = Models(storage, model, exact=exact)
        self.vectors = vectors = PhotoVectors(storage, models)
        self.passes = passes = Passes(storage)
        self.undo_history = UndoHistory(storage)

        self.browser = browser = PhotoBrowser(storage, models)
        self.viewer = PictureReader(storage, browser)
        self.videos = Videos(storage, browser, passes)
        self.editor = PhotoEditor(storage)

        prompts = LabelPrompts(models, vectors)
        classifiers = SetClassifiers(storage, models, prompts)
        self.labeller = PhotoLabeller(storage, models, vectors, prompts, classifiers)
        self.label_updater = updater = LabelSetUpdater(storage, models, classifiers)
        self.label_corrections = LabelCorrections(storage, updater)

        self.indexer = indexer = LibraryIndexer(storage, models, passes, updater.label_new)
        self.picture_text = OcrPass(storage, models)
        passes.offer(self.picture_text.background_pass())
        self.uploads = UploadReceiver(storage)
        self.forgetter = PhotoForgetter(storage)
        self.label_sets = label_sets = LabelSets(storage, models, indexer, updater)
        self.model_switcher = ModelSwitcher(storage, models, indexer, label_sets, updater)

        self.search = SearchService(storage, models, vectors, updater.relabel)
        self.albums = AlbumEditor(storage)
        self.album_contents = AlbumContents(storage, self.albums, self.search, browser)

        self.timeline = Timeline(storage)
        self.trips = Trips(storage)
        self.highlights = Highlights(storage, models, vectors, self.timeline, self.trips)

        self.cluster_names = ClusterNames(storage)
        self.clusterer = PhotoClusterer(storage, models, label_sets, updater, self.cluster_names)
        self.duplicate_finder = DuplicateFinder(storage, models, self.viewer)
        self.duplicate_remover = DuplicateRemover(storage, self.duplicate_finder)

        self.face_pass = FacePass(storage, passes, indexer)
        self.people = PeopleDirectory(storage, self.face_pass)
        self.people_editor = PeopleEditor(storage)
        self.enrolment = GroupEnrolment(storage, indexer)
        self.recognition = RecognitionService(
            GroupMatcher(storage, models, vectors, self.labeller),
            FaceMatcher(storage, browser, self.people),
        )
        self.training_data = TrainingData(storage, models, self.enrolment)

        self.copier = PhotoExporter(storage)
        self.people_exports = people_exports = PeopleExporter(storage)
        self.vector_exports = VectorExporter(storage, models, browser, label_sets, people_exports)
        self.exporter = LabelExporter(storage, label_sets, people_exports, self.vector_exports)

    def prepare_filter(self, where: Filter) -> Filter:
        """Bring up to date what `where` selects by, and look up the albums that it names.

        A pet's photos are stored as labels, and an album may be a search by a label.
        """
        if where.label or where.album or (where.person and self._names_a_pet(where)):
            self.label_updater.relabel()
        return self.album_contents.resolved(where)

    def _names_a_pet(self, where: Filter) -> bool:
        with self.storage.catalogue.reading() as db:
            return listing.names_a_pet(db, where.values("person"))
