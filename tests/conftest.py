import shutil
import signal

import pytest
from support import SAMPLE, Spamscore

# A background job starts with Ctrl-C ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def fresh(tmp_path):
    """The command, with a home that does not exist yet."""
    return Spamscore(tmp_path / "home")


@pytest.fixture(scope="session")
def sample_home(tmp_path_factory):
    """A home trained on the sample account. Tests must not change it."""
    command = Spamscore(tmp_path_factory.mktemp("sample") / "home")
    command.run("train", SAMPLE)
    return command.home


@pytest.fixture
def trained(sample_home, tmp_path):
    """The command, with its own copy of that home."""
    shutil.copytree(sample_home, tmp_path / "trained")
    command = Spamscore(tmp_path / "trained")
    command.run("train")  # a copied index is stale
    return command


@pytest.fixture(params=[b"\n", b"\r\n"], ids=["LF", "CRLF"])
def ended(request):
    """Gives text or bytes the line ends under test."""
    return lambda raw: (raw.encode() if isinstance(raw, str) else raw).replace(b"\n", request.param)
