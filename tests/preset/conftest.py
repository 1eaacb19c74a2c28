from pathlib import Path

import pytest

from firesim.errors import InputError
from firesim.scene.loader import parse


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write():
    def written(name, text):
        path = Path(name).absolute()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return written


@pytest.fixture
def refusal():
    """The message with which a preset's text is refused."""

    def message(text, overrides=None):
        with pytest.raises(InputError) as caught:
            parse(text, "fire.toml", overrides=overrides)
        return str(caught.value)

    return message
