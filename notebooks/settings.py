# Your settings, for every notebook and for the report. After a change, save this file and run
# the notebook again from its first cell.
from labkit.experiments import UNIT, WIDE

SEED = 0  # for noise of your own, use your student number, in quotes: SEED = "21B03001"

UNIT = UNIT.but(n=10, noise=0.1)  # or another curve, such as f=lambda x: np.cos(6 * x)
WIDE = WIDE.but(n=100, noise=0.2)
