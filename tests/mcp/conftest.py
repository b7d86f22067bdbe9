from tests.workshop.conftest import model, open_home  # noqa: F401
