"""The errors that separate a user's mistakes from bugs."""


class GouguError(Exception):
    """Bad input or a refused request. The message names the cause and a way forward."""


class FormulaError(GouguError):
    """A formula that cannot be read, with the spot where reading stopped."""

    def __init__(self, problem: str, source: str, position: int) -> None:
        super().__init__(problem, source, position)
        self.problem = problem
        self.source = source
        self.position = position

    def __str__(self) -> str:
        return f"{self.problem}\n    {self.source}\n    {' ' * self.position}^"
