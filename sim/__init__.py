"""cocotb benches. They read only the manifest and the vectors, so they run without dnm2hw."""
