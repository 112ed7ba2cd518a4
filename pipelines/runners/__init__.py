"""Running the DAG on this machine or on a cluster, and the worker processes for both."""
