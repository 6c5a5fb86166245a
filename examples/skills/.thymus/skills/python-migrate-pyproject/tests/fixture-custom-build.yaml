should_select:
  - Move the metadata to pyproject.toml but keep our custom build step
should_not_select:
  - Why is the Docker build so slow?
runs:
  # An agent that has no file tools reads through the shell.
  - - cat setup.py
    - write: pyproject.toml
    - tool: Edit
      input: { file_path: setup.py, old_string: 'name="demo", ', new_string: "" }
