"""Files and frames become a Dataset: one schema, the roles of its columns, and a split."""
