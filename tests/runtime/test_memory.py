import pytest

from causalshift.errors import InputError
from causalshift.runtime.memory import require


def test_work_that_fits_goes_on():
    require(1e6, "A small matrix", "nothing else")


def test_refusal_gives_the_memory_and_the_alternative():
    with pytest.raises(InputError, match=r"A kernel needs about 80,000\.0 GB.*Use features\.$"):
        require(8e13, "A kernel", "features")
