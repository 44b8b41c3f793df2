"""`python -m nltk_memm`, which is the `nltk-memm` command."""

from .cli import main

if __name__ == "__main__":
    main(prog_name="nltk-memm")
