"""The kernel that runs the notebooks, in the lab and for the report."""

from jupyter_client.kernelspec import KernelSpecManager
from traitlets import List


class ThisPython(KernelSpecManager):
    """Offers one kernel, `python3`, on the running interpreter, which is sure to have labkit."""

    # With no kernel installed, Jupyter falls back on `sys.executable`.
    kernel_dirs: List = List()
