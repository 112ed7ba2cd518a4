"""Records in, dataset out: the Beam DAG, its sources and runners, and the `jre` command."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pipelines.transform import ExtractRelations

__all__ = ["ExtractRelations"]


def __getattr__(name: str) -> Any:
    if name == "ExtractRelations":  # Beam takes a second to import, and `jre --help` needs none
        from pipelines.transform import ExtractRelations

        return ExtractRelations
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
