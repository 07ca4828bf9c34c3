"""Serve the OpenAPI description as a page. It has no script, and loads nothing from elsewhere."""

import json
from collections import defaultdict
from pathlib import Path

import jinja2
from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

router = APIRouter()


@router.get("/api/docs", include_in_schema=False, response_class=HTMLResponse)
def reference_page(request: Request) -> str:
    description, sections = request.app.openapi(), defaultdict(list)
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            sections[operation["tags"][0]].append({"method": method, "path": path, **operation})
    files = jinja2.FileSystemLoader(Path(__file__).parent)
    templates = jinja2.Environment(loader=files, autoescape=True)
    templates.filters["json"] = json.dumps
    return templates.get_template("reference.html").render(
        info=description["info"], sections=sections, schemas=description["components"]["schemas"]
    )
