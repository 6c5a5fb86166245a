constraint_id: workspace-boundary
version: 1
statement: Change files only inside the workspace and temporary folders.
