"""Sort-last compositing of the pictures of MPI ranks, for `spritecast.mpi`."""
