"""Model selection among heads and backbone combinations on held-out samples. It operates on arrays only."""
