constraint_id: generated-files
version: 1
statement: Never edit a generated file. Change its source and generate it again.
