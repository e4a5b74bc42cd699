"""Runs LibreOffice on a file that may be hostile.

Each run has a folder and a profile of its own. So several can go on at once, a copy that the user has open is left
alone, and the settings below hold whatever the user's are.
"""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from loaders import limits
from loaders.limits import Unreadable

_ON_MACOS = "/Applications/LibreOffice.app/Contents/MacOS/soffice"
_FILTERS = {
    ".odp": "impress8",
    ".docx": "MS Word 2007 XML",
    ".pptx": "Impress MS PowerPoint 2007 XML",
    ".xlsx": "Calc MS Excel 2007 XML",
}
_SETTINGS: dict[str, dict[str, object]] = {
    # Its own conversion of MathType objects loses parts of them. Left alone, they reach gougu's decoder unchanged.
    "Office.Common/Filter/Microsoft/Import": {"MathTypeToMath": "false"},
    "Office.Common/Security/Scripting": {
        "DisableMacrosExecution": "true",
        "MacroSecurityLevel": 3,
        "BlockUntrustedRefererLinks": "true",
    },
    # These two numbers both mean that links to other files are never updated.
    "Office.Writer/Content/Update": {"Link": 0},
    "Office.Calc/Content/Update": {"Link": 1},
}


def convert(data: bytes, suffix: str, wanted: str) -> bytes:
    """The file, which is of the kind that `suffix` names, in the format `wanted`."""
    advised = wanted.replace(".odp", ".pptx")
    program = shutil.which("soffice") or shutil.which("libreoffice") or shutil.which(_ON_MACOS)
    if not program:
        raise Unreadable(
            f"{suffix} files are read with LibreOffice, which is not installed; "
            f"install it from libreoffice.org, or save the file as {advised}"
        )
    try:
        with tempfile.TemporaryDirectory(prefix="gougu-office-") as temporary, socket.socket() as dead_end:
            dead_end.bind(("127.0.0.1", 0))
            folder = Path(temporary)
            _write_profile(folder / "profile", dead_end.getsockname()[1])
            (folder / f"file{suffix}").write_bytes(data)
            options = [f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless", "--norestore"]
            task = ["--convert-to", f"{wanted[1:]}:{_FILTERS[wanted]}", "--outdir", "out", f"file{suffix}"]
            _run([program, *options, *task], folder, advised)
            with (folder / "out" / f"file{wanted}").open("rb") as converted:
                return limits.read_limited(converted)
    except FileNotFoundError as error:  # LibreOffice exits with 0 even when it has loaded nothing.
        raise Unreadable(
            f"LibreOffice cannot open it: it is damaged or has a password, or a part of LibreOffice is missing; "
            f"save it as {advised}, without a password"
        ) from error
    except OSError as error:
        raise Unreadable(f"LibreOffice cannot be run ({error.strerror}); save the file as {advised}") from error


def _write_profile(profile: Path, closed_port: int) -> None:
    """Some filters fetch a link whatever the settings say. Their proxy is a port of ours that takes no connection."""
    proxies: dict[str, object] = {"ooInetProxyType": 2, "ooInetNoProxy": ""}
    for protocol in ("HTTP", "HTTPS", "FTP"):
        proxies |= {f"ooInet{protocol}ProxyName": "127.0.0.1", f"ooInet{protocol}ProxyPort": closed_port}
    items = "".join(
        f'<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}"><value>{value}</value></prop></item>'
        for path, settings in (_SETTINGS | {"Inet/Settings": proxies}).items()
        for name, value in settings.items()
    )
    (profile / "user").mkdir(parents=True)
    (profile / "user" / "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
    )


def _run(command: list[str], folder: Path, advised: str) -> None:
    # Of the caller's environment, which may hold tokens and proxies, it gets only the path.
    environment = {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(folder), "TMPDIR": str(folder)}
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    ) as process:
        try:
            process.wait(limits.CONVERSION_SECONDS)
        except subprocess.TimeoutExpired as error:
            cause = f"LibreOffice did not convert it in {limits.CONVERSION_SECONDS} seconds; save it as {advised}"
            raise Unreadable(cause) from error
        finally:
            # soffice is a script that starts the real program, so the whole group is ended.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
