import pytest

from support.native import ROOT, build_sanitized, compile_sanitized


@pytest.fixture(scope="session")
def sanitized_library(tmp_path_factory):
    """The C client's object files, under ASan and UBSan."""
    return compile_sanitized(tmp_path_factory.mktemp("c"))


@pytest.fixture(scope="session")
def driver(sanitized_library, tmp_path_factory):
    """A C program that makes the calls which its first argument names."""
    compiler, source = ["gcc", "-std=c11", "-pedantic"], ROOT / "tests/clients/native/driver.c"
    return build_sanitized(tmp_path_factory.mktemp("c"), sanitized_library, compiler, source)
