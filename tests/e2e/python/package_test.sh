# The tests beside this one are pytest's.
PYTHONPATH=$(dirname "$KILN")/python "${PYTHON:-/usr/bin/python3}" -B -m pytest -q -p no:cacheprovider \
  --basetemp "$PWD/files" "$ROOT/tests/e2e/python"
