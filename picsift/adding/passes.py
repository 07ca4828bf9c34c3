"""Which extractors a library runs, and in which pass."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial

from picsift.adding.closer_look import closer_look
from picsift.adding.stored_quality import measure_thumbnails
from picsift.catalogue.database import set_setting, setting
from picsift.catalogue.media.live_photos import pair_live_photos
from picsift.embedder import Embedder
from picsift.errors import InputError
from picsift.extractors.appearance import Appearance
from picsift.extractors.live import LiveMarks
from picsift.extractors.protocol import ModelFree
from picsift.extractors.quality import Quality
from picsift.extractors.scene import Look, Scene
from picsift.extractors.tags import FileTags
from picsift.indexer.passes import Pass, Step
from picsift.progress import OnProgress
from picsift.store.codecs import ensure_codec
from picsift.store.storage import Storage

READING = "Reading photos"
_SHARED = "Reading photos again"


class Cost(IntEnum):
    """How much work a pass is, which decides when it runs."""

    LOW = 0  # always
    HIGH = 1  # the app waits with it while a laptop is on battery
    HIGHEST = 2  # only when the app is idle, or when asked to be thorough


@dataclass(frozen=True, kw_only=True)
class BackgroundPass:
    """Work that follows once photos are searchable, and that a user can turn on or off.

    `about` says what it gives, in one sentence. Passes with the same `title` share one decode of
    each file. Those with the default title run first, and the others in order of `cost`.
    """

    name: str
    about: str
    on_by_default: bool
    step: Callable[[Embedder], Step]
    cost: Cost = Cost.LOW
    title: str = _SHARED
    on_turned: Callable[[bool], None] = lambda on: None


@dataclass(frozen=True)
class PassSetting:
    """A background pass, and whether it is on in this library."""

    name: str
    about: str
    on: bool


class Passes:
    """Builds the first pass, and keeps the background passes that features `offer`."""

    def __init__(self, storage: Storage) -> None:
        self._storage, self._catalogue = storage, storage.catalogue
        self._offered: dict[str, BackgroundPass] = {}
        self.offer(
            BackgroundPass(
                name="closer",
                about="Finds small things in photos, when the app is idle or indexing is thorough.",
                on_by_default=True,
                step=partial(closer_look, self._catalogue),
                cost=Cost.HIGHEST,
                title="Taking a closer look",
            )
        )

    def offer(self, *passes: BackgroundPass) -> None:
        self._offered |= {each.name: each for each in passes}

    def first(self, embedder: Embedder, look: Look = Look.NORMAL) -> Pass:
        """Return the pass that makes a photo searchable. Its last step embeds the photo."""
        scene = Scene(embedder, partial(ensure_codec, self._catalogue, embedder), look)
        appearance = Appearance(scene.needs.side) if look is Look.FIRST else Appearance()
        measure = partial(measure_thumbnails, self._storage)
        steps = (
            Step(ModelFree(appearance)),
            Step(ModelFree(Quality(appearance.needs)), select=measure),
            Step(ModelFree(FileTags())),
            Step(ModelFree(LiveMarks()), follow_up=lambda _: pair_live_photos(self._catalogue)),
            Step(scene, prepare=scene.prepare),
        )
        return Pass(READING, steps)

    def first_look(self, embedder: Embedder, progress: OnProgress) -> Pass | None:
        """Return the first pass at a lower resolution, or None if the model cannot do that."""
        has_one = embedder.image_tower(progress).first_look
        return self.first(embedder, Look.FIRST) if has_one else None

    def background(
        self, embedder: Embedder, *, only: str | None = None, up_to: Cost = Cost.HIGHEST
    ) -> list[Pass]:
        """Return the background passes that are on, in the order to run them.

        These are the ones whose cost is `up_to` the given one, or else `only` the named one.
        """
        on = [self._offered[each.name] for each in self.switches() if each.on]
        on = [each for each in on if (each.name == only if only else each.cost <= up_to)]
        steps: dict[str, list[Step]] = {_SHARED: []}
        for each in on:
            step = replace(each.step(embedder), seeks=each.name if each.title == _SHARED else "")
            steps.setdefault(each.title, []).append(step)
        return [Pass(title, tuple(each)) for title, each in steps.items() if each]

    def switches(self) -> list[PassSetting]:
        """Return the background passes, such as reading text, and whether each is on."""
        with self._catalogue.reading() as db:
            chosen = {name: setting(db, f"pass.{name}") for name in self._offered}
        return [
            PassSetting(
                name, each.about, chosen[name] == "on" if chosen[name] else each.on_by_default
            )
            for name, each in sorted(self._offered.items(), key=lambda item: item[1].cost)
        ]

    def turn(self, name: str, on: bool) -> None:
        """Turn the background pass `name` on or off. Its findings stay, except for faces."""
        if name not in self._offered:
            raise InputError(f"There is no pass “{name}” (there are: {', '.join(self._offered)}).")
        with self._catalogue.writing() as db:
            set_setting(db, f"pass.{name}", "on" if on else "off")
        self._offered[name].on_turned(on)
