"""From a composed config to a finished, tracked run."""
