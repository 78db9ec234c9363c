"""leakcheck in a repository: its configuration, and the checks that it lists."""
