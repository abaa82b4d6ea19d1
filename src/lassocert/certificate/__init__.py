"""The trusted core: rigorous enclosures. The arguments are in reference/ at the top of the repository."""
