"""Files: reading them as people save them, writing them whole, and fingerprinting them."""
