"""Does this text entail that statement, how sure are we, and where is the evidence?

>>> import entails
>>> entails.load("classic").judge("Ada wrote the report in May.", "Ada wrote the report.").entailed
True
"""

import lazy_loader

from entails.core.version import VERSION

__version__ = VERSION
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
