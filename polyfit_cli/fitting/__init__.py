"""The fitting library: fit(dataset, options). It knows nothing of specs, chunks or folders."""
