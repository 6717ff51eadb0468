# Sourced by `turns` and `wide`. Sets `python` and, unless it is set, builds `STEPWELL`.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
requirements=$root/benchmarks/side_by_side/requirements.txt
venv=$root/target/venv-turns
python=$venv/bin/python

if ! cmp -s "$requirements" "$venv/requirements.txt"; then
    python3 -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$requirements" >&2
    cp "$requirements" "$venv/"
fi
if [ -z "${STEPWELL:-}" ]; then
    (cd "$root" && cargo build --release --locked) >&2
    STEPWELL=${CARGO_TARGET_DIR:-$root/target}/release/stepwell
fi
STEPWELL=$(realpath "$(command -v "$STEPWELL")")
export STEPWELL
