# Sourced by the other scripts: makes .venv, installs the project in it and puts it on PATH.
# Its arguments go to the installer.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export VIRTUAL_ENV="$root/.venv" PATH="$root/.venv/bin:$PATH"

stamp="$VIRTUAL_ENV/installed$(echo "$*" | tr -cd '[:alnum:]')"
if [[ ! $stamp -nt $root/pyproject.toml ]]; then
    if [[ ! -x $VIRTUAL_ENV/bin/uv ]]; then
        python3 -m venv "$VIRTUAL_ENV"
        "$VIRTUAL_ENV/bin/python" -m pip install --quiet --disable-pip-version-check uv
    fi
    (cd "$root" && uv pip install --quiet --compile-bytecode "$@")
    python -m compileall -q "$root/server" # The installer compiles only what it copies.
    touch "$stamp"
fi
