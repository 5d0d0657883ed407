"""The mcp command."""

from entails.cli import options
from entails.core.errors import MissingExtraError
from entails.core.resources import DEFAULT


@options.grouped
def mcp(model: options.Model = DEFAULT, *, judging: options.Judging) -> None:
    """Offer the check to an agent, as a Model Context Protocol server on stdio."""
    try:
        from entails.integrations.mcp import server_for
    except ImportError as error:
        raise MissingExtraError("entails mcp", "mcp") from error

    server_for(judging.load(model)).run("stdio")
