"""What end users run."""
