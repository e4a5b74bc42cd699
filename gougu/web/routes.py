"""The routes of the pages."""

from starlette.routing import BaseRoute

ROUTES: list[BaseRoute] = []
