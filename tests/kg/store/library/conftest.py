import pytest

from tests.support.ontologies import small_ontology


@pytest.fixture(scope="module", autouse=True)
def _small_ontology(tmp_path_factory):
    with small_ontology(tmp_path_factory.mktemp("ontology")):
        yield


@pytest.fixture
def library(library_at, tmp_path):
    return library_at(tmp_path / "store")
