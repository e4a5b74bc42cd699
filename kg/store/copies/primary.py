"""Keeps a replica up with its primary, which is a store's folder or a server's address."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from urllib.request import Request, urlopen

from kg.store.copies.calling import TIMEOUT_SECONDS, failed_call, server_root
from kg.store.copies.replica import Listing, changes, copy_generation, followed
from kg.store.generations import Store


def catch_up(replica: Store, primary: str) -> bool:
    """Copies the primary's generation, unless the replica has it undamaged. Returns whether it did."""
    if "://" in primary:
        root = server_root(primary)
        with _asking(root, None) as answer:
            name, opener = answer.read(100).decode(errors="replace"), partial(_asking, root)
    else:
        store = Store(Path(primary).expanduser())
        name, opener = store.current_name(), partial(_reading, store, replica)
    if is_behind := name != followed(replica) or not replica.is_sound():
        copy_generation(replica, opener)
    return is_behind


@contextmanager
def _asking(root: str, held: Listing | None) -> Iterator[IO[bytes]]:
    body = None if held is None else json.dumps(held).encode()
    try:
        answer = urlopen(Request(f"{root}/replica", body, {"content-type": "application/json"}), None, TIMEOUT_SECONDS)
    except (OSError, HTTPException) as error:
        raise failed_call(root, error) from error
    try:
        with answer:
            yield answer
    except (ConnectionError, TimeoutError, HTTPException) as error:
        raise failed_call(root, error) from error


@contextmanager
def _reading(primary: Store, replica: Store, held: Listing) -> Iterator[IO[bytes]]:
    with TemporaryFile(dir=replica.path) as spool:
        spool.writelines(changes(primary.current(), held))
        spool.seek(0)
        yield spool
