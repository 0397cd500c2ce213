"""The connectors that come with ragtrail. `pipelines.sources.kinds` says which takes which location."""
