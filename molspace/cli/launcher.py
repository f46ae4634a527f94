"""Start the app."""

import os

from molspace.errors import MolspaceError, require_extra
from molspace.paths import APP_FOLDER

_SHORTEST_PASSWORD = 8


def launch(port: int | None, browser: bool, host: str | None) -> None:
    # As flags, these win over any Streamlit settings that the user has for other apps.
    flags = {
        "server.address": "127.0.0.1",
        "browser.gatherUsageStats": "false",
        "server.headless": str(not browser),
    }
    if host is not None:
        _check_protected(host)
        flags |= {"server.address": host, "server.allowedHosts": host}
    if port:
        flags["server.port"] = str(port)
    from streamlit.web import cli

    arguments = [f"--{name}={value}" for name, value in flags.items()]
    cli.main(["run", str(APP_FOLDER / "app.py"), *arguments], prog_name="streamlit")


def _check_protected(host: str) -> None:
    if os.environ.get("MOLSPACE_USERS"):
        require_extra("authlib", "login")
    elif len(os.environ.get("MOLSPACE_PASSWORD", "")) < _SHORTEST_PASSWORD:
        raise MolspaceError(
            f"Serving to a network needs MOLSPACE_PASSWORD, of at least {_SHORTEST_PASSWORD} "
            "characters, "
            "or MOLSPACE_USERS with a login. See docs/serving.md."
        )
    if not host.strip("0.:[]"):
        raise MolspaceError(
            "Give --host this machine's name or address on the lab's network, not a wildcard."
        )
