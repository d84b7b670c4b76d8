"""Inputs for your own tests, from the rules that tensorhound knows or learns.

for args, kwargs in tensorhound.inputs("torch.gather", n=100):
    check(my_gather(*args, **kwargs), torch.gather(*args, **kwargs))
"""

from ._api import Constructed, Inputs, accepts, inputs
from ._engine import Error

__all__ = ["Constructed", "Error", "Inputs", "accepts", "inputs"]
