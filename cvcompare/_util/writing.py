"""The few files that cvcompare writes: whole or not at all, and never over an input."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from cvcompare.errors import InputError


def check_not_an_input(path: Path, inputs: Iterable[str]) -> None:
    for source in inputs:
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(0) if source == "-" else os.stat(source)):
                raise InputError(
                    f"{path} is one of the inputs, and would be overwritten.", "Choose another name."
                )


def check_replaceable(path: Path) -> None:
    """A draft is renamed over it, which must not happen to a device or a pipe."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(f"{path} cannot be written: it is not a plain file.", "Choose another name.")
    if not os.path.isdir(path.parent):
        raise InputError(
            f"{path} cannot be written: there is no folder {path.parent}.", "Create the folder first."
        )


def replace_whole(contents: Mapping[Path, bytes]) -> None:
    """No file is replaced until a draft of every one is on the disk."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            check_replaceable(path)
            drafts[path] = path.resolve().with_name(f".cvcompare-{os.urandom(8).hex()}.tmp")
            drafts[path].write_bytes(content)
            if path.exists():  # A private report stays private.
                drafts[path].chmod(path.stat().st_mode)
        for path, draft in drafts.items():
            draft.replace(path.resolve())
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def create_all(folder: Path, contents: Mapping[str, str]) -> None:
    """Write every file or none, and overwrite nothing."""
    if taken := [name for name in contents if os.path.lexists(folder / name)]:
        raise InputError(
            f"{folder / taken[0]} exists already, and nothing is overwritten.", "Choose another folder."
        )
    created: list[Path] = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in contents.items():
            with (folder / name).open("x") as file:
                created.append(folder / name)
                file.write(text)
        created.clear()
    except OSError as error:
        raise _unwritable(folder, error) from error
    finally:
        for path in created:
            path.unlink()


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(
        f"{path} cannot be written: {error.strerror or error}.",
        "Check that its folder exists, and that you may write to it.",
    )
