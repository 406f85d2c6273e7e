"""Learning on any affinity matrix: spectral clustering, label propagation and Laplacian RLS."""
