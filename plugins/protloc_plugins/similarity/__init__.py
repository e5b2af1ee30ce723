"""Finding similar proteins in this process."""
