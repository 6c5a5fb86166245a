constraint_id: leave-git-alone
version: 1
statement: During this task, Git is only read.
