"""The Python API, which the command line and the web app both call."""

from picsift.albums.contents import Album
from picsift.albums.editor import Search
from picsift.browsing.browser import Revision, Status
from picsift.browsing.videos import SpokenLine
from picsift.catalogue.filters.facet_kinds import Choice, Facet
from picsift.catalogue.filters.facets import FACETS, Filter
from picsift.catalogue.labels.label_store import Label, LabelSet
from picsift.catalogue.media.files import File
from picsift.catalogue.people.decisions import Decision
from picsift.catalogue.people.listing import Face, Person
from picsift.catalogue.timeline.trips import Trip
from picsift.catalogue.undo import Undoable
from picsift.clusters.cluster_names import Cluster
from picsift.duplicates.finder import Duplicates
from picsift.duplicates.remover import Spare
from picsift.embedder.calibration import FALSE_ACCEPTS, Threshold, parse_rate
from picsift.indexer.index_run import IndexReport
from picsift.labels.label_lists import label_line, parse_labels
from picsift.labels.results import Labelled
from picsift.library.facade import Library, with_library_data
from picsift.management.training_data import CAPTIONED, CONFIRMED
from picsift.recognition.enrolment import GROUPS, Group
from picsift.recognition.results import Identity, Verification
from picsift.search.hits import Hit
from picsift.store.models import KnownModel
from picsift.store.queries import terms_in, typed_weights
from picsift.store.results import UNDATED, Month, Results
from picsift.timeline.highlights import Highlight
from picsift.timeline.place_map import MAX_ZOOM, PlaceCluster, PlaceMap
from picsift.timeline.stacks import Stack

__all__ = [
    "CAPTIONED",
    "CONFIRMED",
    "FACETS",
    "FALSE_ACCEPTS",
    "GROUPS",
    "MAX_ZOOM",
    "UNDATED",
    "Album",
    "Choice",
    "Cluster",
    "Decision",
    "Duplicates",
    "Face",
    "Facet",
    "File",
    "Filter",
    "Group",
    "Highlight",
    "Hit",
    "Identity",
    "IndexReport",
    "KnownModel",
    "Label",
    "LabelSet",
    "Labelled",
    "Library",
    "Month",
    "Person",
    "PlaceCluster",
    "PlaceMap",
    "Results",
    "Revision",
    "Search",
    "Spare",
    "SpokenLine",
    "Stack",
    "Status",
    "Threshold",
    "Trip",
    "Undoable",
    "Verification",
    "label_line",
    "parse_labels",
    "parse_rate",
    "terms_in",
    "typed_weights",
    "with_library_data",
]
