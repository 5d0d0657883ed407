"""Where each quantity of an answer comes from: stated, converted, worked out, or absent."""

from entails.language.arithmetic.derivation import Kind
from entails.language.arithmetic.tracing import Trace, trace

__all__ = ["Kind", "Trace", "trace"]
