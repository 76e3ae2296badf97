"""Every form of output is a pure function of one Run."""
