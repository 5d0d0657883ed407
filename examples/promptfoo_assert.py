"""Point a promptfoo assertion at this file: {type: python, value: file://promptfoo_assert.py}."""

from entails.integrations.promptfoo import get_assert

__all__ = ["get_assert"]
