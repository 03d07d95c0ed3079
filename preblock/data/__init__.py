"""Pairing, splits, the feature cache and LightningDataModules."""
