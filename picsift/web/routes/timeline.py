"""The routes for the timeline's months and the cards on the Home page."""

from dataclasses import asdict
from typing import Any

from starlette.requests import Request
from starlette.routing import Route

from picsift.library import Highlight
from picsift.web.routes.endpoints import NotFound, route
from picsift.web.state.app_state import AppState
from picsift.web.state.feeds import TimelineFeed, tile


def routes(app: AppState) -> list[Route]:
    return [
        route(app, "/page/home", _cards),
        route(app, "/page/feeds/{id}/months", _feed_months),
        route(app, "/page/feeds/{id}/months/{month}", _feed_from_month),
    ]


def _cards(app: AppState, request: Request) -> list[dict[str, Any]]:
    return [_card(each) for each in app.library.highlights()]


def _card(highlight: Highlight) -> dict[str, Any]:
    return vars(highlight) | {"photos": [tile(photo) for photo in highlight.photos]}


def _timeline_feed(app: AppState, request: Request) -> TimelineFeed:
    if isinstance(feed := app.feeds.get(request.path_params["id"]), TimelineFeed):
        return feed
    raise NotFound("This page is out of date: reload it.")


def _feed_months(app: AppState, request: Request) -> list[dict[str, Any]]:
    return [asdict(month) for month in _timeline_feed(app, request).months()]


def _feed_from_month(app: AppState, request: Request) -> dict[str, Any]:
    feed, month = _timeline_feed(app, request), request.path_params["month"]
    if "only" in request.query_params:
        return {"tiles": feed.only(month)}
    jumped = feed.jump(month)
    app.feeds[jumped.id] = jumped
    return app.page_of(jumped)
