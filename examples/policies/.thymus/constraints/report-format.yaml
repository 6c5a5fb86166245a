constraint_id: report-format
version: 1
statement: The report in out/report.json has the agreed shape.
