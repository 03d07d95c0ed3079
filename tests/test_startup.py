from helpers import python

PROGRAM = """
import gc, weakref
from preblock.training.startup import heavy_imports

class Job: ...

with heavy_imports():
    import decimal
job = Job()
job.itself, alive = job, weakref.ref(job)
with heavy_imports():
    import decimal
del job
gc.collect()
print(gc.isenabled(), gc.get_freeze_count() > 0, alive())
"""


def test_a_later_job_of_a_sweep_does_not_keep_an_earlier_one_alive():
    assert python("-c", PROGRAM).stdout.split() == ["True", "True", "None"]
