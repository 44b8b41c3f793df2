"""How the ready-made models are trained from public files."""
