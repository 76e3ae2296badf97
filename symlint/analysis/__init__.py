"""Questions on top of inference that several rules ask."""
