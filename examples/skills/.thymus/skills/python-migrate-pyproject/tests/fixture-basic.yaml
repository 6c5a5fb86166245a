should_select:
  - Migrate this package from setup.py to pyproject.toml
  - Convert our setup.cfg to modern Python packaging
should_not_select:
  - Fix the failing Python test
  - Migrate the orders table to Postgres
runs:
  - - read: setup.py
    - write: pyproject.toml
