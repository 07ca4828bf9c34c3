"""The Python API, which the command line and the web app both call."""

from picsift.catalogue.facet_kinds import Choice, Facet
from picsift.catalogue.facets import FACETS, Filter
from picsift.catalogue.files import File
from picsift.catalogue.label_store import Label, LabelSet
from picsift.catalogue.people.decisions import Decision
from picsift.catalogue.people.listing import Face, Person
from picsift.catalogue.undo import Undoable
from picsift.embedder.calibration import FALSE_ACCEPTS, Threshold, parse_rate
from picsift.indexer.indexing import IndexReport
from picsift.library.albums import Search
from picsift.library.browsing import Revision, Status
from picsift.library.cluster_names import Cluster
from picsift.library.duplicates import Duplicates
from picsift.library.enrolling import GROUPS, Group
from picsift.library.facade import Library, with_confirmed
from picsift.library.label_lists import label_line, parse_labels
from picsift.library.labelled import Labelled
from picsift.library.models import KnownModel
from picsift.library.queries import terms_in, typed_weights
from picsift.library.recognising import Identity, Verification
from picsift.library.results import Results
from picsift.library.searching import Hit
from picsift.library.training_data import CONFIRMED
from picsift.library.trashing import Spare
from picsift.library.videos import SpokenLine

__all__ = [
    "CONFIRMED",
    "FACETS",
    "FALSE_ACCEPTS",
    "GROUPS",
    "Choice",
    "Cluster",
    "Decision",
    "Duplicates",
    "Face",
    "Facet",
    "File",
    "Filter",
    "Group",
    "Hit",
    "Identity",
    "IndexReport",
    "KnownModel",
    "Label",
    "LabelSet",
    "Labelled",
    "Library",
    "Person",
    "Results",
    "Revision",
    "Search",
    "Spare",
    "SpokenLine",
    "Status",
    "Threshold",
    "Undoable",
    "Verification",
    "label_line",
    "parse_labels",
    "parse_rate",
    "terms_in",
    "typed_weights",
    "with_confirmed",
]
