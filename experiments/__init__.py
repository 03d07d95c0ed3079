"""Study recipes, installed as `preblock.recipes`."""
