"""From a predictions table to metrics, intervals and calibration. Knows no model."""
