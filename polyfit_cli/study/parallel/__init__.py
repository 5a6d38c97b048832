"""Who runs a job's chunks: this process, local workers or a Dask cluster."""
