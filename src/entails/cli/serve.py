"""The serve command."""

from typing import Annotated

import typer

import entails
from entails.cli import options
from entails.core.errors import MissingExtraError


def serve(
    model: options.Model = "base",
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
    threshold: options.Threshold = None,
    threads: options.Threads = None,
    precision: options.Precision = "int8",
    device: options.Device = "cpu",
) -> None:
    """Serve the HTTP API, and a page to try it on."""
    try:
        from entails.server.guard import Policy
        from entails.server.run import run
    except ImportError as error:
        raise MissingExtraError("entails serve", "serve") from error

    policy = Policy(api_key or None, tuple(allow_host or ()), max_body, max_batch, max_queue)
    judge = entails.load(
        model, threshold=threshold, threads=threads, precision=precision, device=device
    )
    run(judge, host, port, policy, no_auth=no_auth)
