"""What intentd is compared with, each set up as its own expert would."""
