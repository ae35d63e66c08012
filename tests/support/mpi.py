"""Starts Python under Open MPI."""

import sys

# More ranks than cores, for any user, through shared memory and loopback only.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_mpi_yield_when_idle": "1",
}


def launcher(ranks, *options):
    """If one rank raises, all end."""
    mpiexec = ["mpiexec", "--oversubscribe", "--bind-to", "none", *options, "-n", str(ranks)]
    return [*mpiexec, sys.executable, "-m", "mpi4py"]
