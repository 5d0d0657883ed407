"""The serve command."""

from typing import Annotated

import typer

from entails.cli import options
from entails.core.errors import MissingExtraError
from entails.core.resources import DEFAULT


@options.grouped
def serve(
    model: options.Model = DEFAULT,
    host: Annotated[
        str, typer.Option(help="Any but loopback needs --api-key or --no-auth.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 3000,
    api_key: Annotated[
        str | None,
        typer.Option(envvar="ENTAILS_API_KEY", help="Require 'Authorization: Bearer KEY'."),
    ] = None,
    no_auth: Annotated[
        bool, typer.Option("--no-auth", help="Let anyone who reaches the address use it.")
    ] = False,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(help="With no key: a host name by which clients may call the server."),
    ] = None,
    max_body: Annotated[int, typer.Option(min=1, help="Bytes in a request.")] = 16_000_000,
    max_batch: Annotated[int, typer.Option(min=1, help="Pairs in a request.")] = 32,
    max_queue: Annotated[int, typer.Option(min=1, help="Requests at once.")] = 128,
    *,
    judging: options.Judging,
) -> None:
    """Serve the HTTP API, and a page to try it on."""
    try:
        from entails.server.guard import Policy
        from entails.server.run import run
    except ImportError as error:
        raise MissingExtraError("entails serve", "serve") from error

    policy = Policy(api_key or None, tuple(allow_host or ()), max_body, max_batch, max_queue)
    judge = judging.load(model)
    run(judge, host, port, policy, no_auth=no_auth)
