"""How much the server takes on. docs/web.md states these."""

import attrs


@attrs.frozen(kw_only=True)
class Limits:
    upload_bytes: int = 32 * 2**20
    """Of one request, both as sent and after unpacking."""
    upload_seconds: float = 120
    proteins: int = 100_000
    explained_proteins: int = 10
    large_uploads: int = 4
    """Of over a megabyte, being received at once."""
    quick_work: int = 64
    """Running or waiting."""
    long_work: int = 4
    unwatched_seconds: float = 5
    """After which a waiting job that nobody asks about gives its place to one that has none."""
    kept_jobs: int = 200
    kept_bytes: int = 512 * 2**20
    kept_seconds: float = 3600
