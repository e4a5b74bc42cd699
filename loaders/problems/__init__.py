"""Where each problem begins and what its parts are. This is decided here, once, for every format."""
