"""Refusals that the protocols give a status of their own."""

from http import HTTPStatus

from formulas.errors import GouguError


class Refusal(GouguError):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(status, message)
        self.status = status
        self.message = message

    def __str__(self) -> str:
        return self.message
