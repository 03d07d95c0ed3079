"""`python -m preblock` is the `preblock` command."""

from preblock.cli import main

main()
