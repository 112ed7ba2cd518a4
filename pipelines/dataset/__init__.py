"""The output folder: its tables, its bookkeeping, and how changes reach it safely."""
