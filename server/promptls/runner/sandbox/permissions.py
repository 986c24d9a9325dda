"""What a script may do: read its project, and whatever the user adds with `--allow`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from promptls.runner.remedies import Remedy
from promptls.runner.script_errors import PermissionDenied
from promptls.runner.source import RunError
from promptls.text.files import absolute
from promptls.text.secrets import may_hold_keys
from promptls.text.wording import code, did_you_mean, listed

REFUSAL_OPENING = "The script may not"

_KINDS = {
    "net": "net[=HOST]",
    "read": "read[=PATH]",
    "run": "run[=PROGRAM]",
    "env": "env[=NAME]",
    "sys": "sys",
}
# A process's environment and memory, and so its keys, are files in here.
_PROC = Path("/proc")


class Permissions:
    def __init__(self, project: Path, allow: Sequence[str]) -> None:
        self.project = project
        # Each kind's targets. None stands for all of them.
        self._granted: dict[str, set[str | None]] = {kind: set() for kind in _KINDS}
        for grant in allow:
            self._add(grant)
        self._named_paths = {real_path(Path(each)) for each in self._granted["read"] if each}
        root = real_path(project)
        # A workspace of several projects keeps their packages above them.
        self._readable = {root, *self._named_paths, *(up / "node_modules" for up in root.parents)}

    def _add(self, grant: str) -> None:
        kind, has_targets, targets = grant.partition("=")
        if "," in kind:
            for each in grant.split(",", 1):
                self._add(each)
        elif kind not in _KINDS:
            advice = did_you_mean(kind, _KINDS) or f". Use {listed(list(_KINDS.values()), 'or')}"
            raise RunError(f"{code(kind)} is not something that --allow can grant{advice}")
        elif not has_targets:
            self._granted[kind].add(None)
        elif not targets:
            raise RunError(f"{code('--allow ' + grant)} names nothing after the `=`")
        else:
            self._granted[kind].update([targets] if kind == "read" else targets.split(","))

    def grants(self, kind: str, *spellings: str) -> bool:
        """Whether all of `kind` is granted, or one target under any of its spellings."""
        return not self._granted[kind].isdisjoint([None, *spellings])

    def grants_any(self, kind: str) -> bool:
        return bool(self._granted[kind])

    def allow_read(self, path: Path) -> None:
        """Let the script read a file or folder that promptls gives it."""
        self._readable.add(real_path(path))

    def allow_input(self, path: Path) -> None:
        """Allows an input file that the user named, unless it is inside the project.

        There the usual rules apply, since it may be a link that the project has pointed elsewhere.
        """
        if not any(real_path(folder) == real_path(self.project) for folder in path.parents):
            self.allow_read(path)

    def check_read(self, path: Path) -> None:
        """A link is judged by where it leads."""
        # `link/..` is one folder to the system, and another to whatever tidies the path first.
        for target in (
            {real_path(path), real_path(absolute(path))}
            if ".." in path.parts
            else {real_path(path)}
        ):
            self._check_target(path, target)

    def may_read(self, path: Path) -> bool:
        return not self.refusal_to_read(path)

    def refusal_to_read(self, path: Path) -> str:
        """Why a prompt of any kind may not be given this file. Empty if it may."""
        try:
            self.check_read(path)
        except PermissionDenied as refusal:
            return about_prompt(str(refusal))
        return ""

    def _check_target(self, path: Path, target: Path) -> None:
        lineage = (target, *target.parents)
        root = next((each for each in lineage if each in self._readable), None)
        if _PROC in lineage or (target != path and _passes_through_proc(path)):
            raise PermissionDenied(f"{REFUSAL_OPENING} read within {code(str(_PROC))}")
        if root is None and not self.grants("read"):
            where = "is" if target == absolute(path) else "leads"
            reason = f"{code(self.shown(absolute(path)))}, which {where} outside the project"
            raise _refusal(f"read {reason}", f"read={target}")
        if target not in self._named_paths and _holds_secrets(path, target, root):
            reason = f"{code(self.shown(absolute(path)))}, which may hold keys"
            raise _refusal(f"read {reason}", f"read={target}")

    def check_net(self, address: str) -> None:
        """`address` is `host:port`, or a URL."""
        try:
            parts = urlsplit(address if "://" in address else f"//{address}")
            host, port = parts.hostname or address, parts.port
        except ValueError:
            host, port = address, None
        host = f"[{host}]" if ":" in host else host
        if not self.grants("net", host, f"{host}:{port or 443}"):
            raise _refusal(f"use the network to reach {code(host)}", f"net={host}")

    def check_run(self, program: str) -> None:
        if not self.grants("run", program):
            raise _refusal(f"start {code(program)}", f"run={program}")

    def check_all(self, kind: str, action: str) -> None:
        if not self.grants(kind):
            raise _refusal(action, kind)

    def check_variable(self, name: str) -> None:
        if not self.grants("env", name):
            raise _refusal(f"read the variable {code(name)}", f"env={name}")

    def visible_variables(self, variables: Mapping[str, str]) -> dict[str, str]:
        return {name: value for name, value in variables.items() if self.grants("env", name)}

    def shown(self, path: Path) -> str:
        """The name by which a script knows a file."""
        return shown_path(path, self.project)


def shown_path(path: Path, folder: Path) -> str:
    """Relative to `folder` if it is inside that, and always with forward slashes."""
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def about_prompt(message: str) -> str:
    """Rewords a refusal for a prompt that may not be a script."""
    return message.replace(REFUSAL_OPENING, "The prompt may not", 1)


def real_path(path: Path) -> Path:
    try:
        return Path(os.path.realpath(path))
    except (OSError, ValueError):
        raise PermissionDenied(f"{code(str(path))} is not a valid path") from None


def _passes_through_proc(path: Path) -> bool:
    """By way of `/proc/self`, a path leads to one place for us and to another for Deno."""
    pending, seen = [path], set()
    while pending:
        route = pending.pop()
        for step in (route, *route.parents):
            place = real_path(step.parent) / step.name
            if place.is_relative_to(_PROC):
                return True
            if place not in seen and os.path.islink(place):
                seen.add(place)
                pending.append(place.parent / os.readlink(place))
    return False


def _holds_secrets(path: Path, target: Path, root: Path | None) -> bool:
    if root is None:
        return may_hold_keys(path, target)
    return may_hold_keys(path, target.relative_to(root if root != target else root.parent))


def _refusal(action: str, grant: str) -> PermissionDenied:
    quoted = f'"{grant}"' if " " in grant else grant
    remedy = Remedy("allow", grant, f". To let it, pass `--allow {quoted}`")
    return PermissionDenied(f"{REFUSAL_OPENING} {action}{remedy.advice}", [remedy])
