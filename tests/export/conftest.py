from tests.study.fixtures import no_computing, photos, split_study  # noqa: F401
