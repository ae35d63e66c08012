"""Opens a file or a series of files, and indexes or follows its frames."""
