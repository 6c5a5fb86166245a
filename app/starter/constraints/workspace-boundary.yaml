# yaml-language-server: $schema=../schemas/constraint.schema.json
constraint_id: workspace-boundary
version: 1
statement: Change files only inside the workspace and temporary folders.
