"""Listen, and serve until told to stop."""

import ipaddress
import signal
import socket
import sys
from dataclasses import replace

import uvicorn

from entails.core.errors import InputError
from entails.pipeline.judge import Judge
from entails.runs.faults import warm_up
from entails.server.app import create_app
from entails.server.guard import Policy


def run(judge: Judge, host: str, port: int, policy: Policy, *, no_auth: bool = False) -> None:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    except (OSError, UnicodeError) as error:
        raise InputError(f"'{host}' is not an address of this machine: {error}") from error
    if not (ipaddress.ip_address(address[0]).is_loopback or policy.api_key or no_auth):
        raise InputError(
            f"Others can reach {host}. Set --api-key (or ENTAILS_API_KEY), or pass --no-auth "
            "to let anyone there use the server."
        )
    warm_up(judge)
    app = create_app(judge, replace(policy, hosts=(*policy.hosts, host, socket.gethostname())))
    try:
        listener = socket.create_server(address[:2], family=family, backlog=2048)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port."
        ) from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        shown = f"[{host}]" if ":" in host else host
        server = uvicorn.Server(
            uvicorn.Config(app, access_log=False, log_level="warning", lifespan="off", ws="none")
        )
        # uvicorn finishes what it accepted, then hands the signal on; that is a clean end.
        signal.signal(signal.SIGTERM, server.handle_exit)
        print(
            f"Serving {judge.name} at http://{shown}:{listener.getsockname()[1]}/",
            file=sys.stderr,
            flush=True,
        )
        server.run([listener])
