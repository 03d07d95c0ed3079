"""Hydra config groups, installed as `preblock.conf`."""
