"""`leakcheck init`: looks at a repository and proposes its configuration."""
