"""Following `$ref`, within a schema and into local files. Nothing is ever fetched."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from promptls.model.finding import Malformed
from promptls.model.schema import (
    resolve_reference,
    subschemas,
)
from promptls.model.traced import Traced
from promptls.model.values import (
    Json,
    JsonObject,
    Pointer,
    Unknown,
    is_complete,
    is_known,
)
from promptls.text.files import Loader
from promptls.text.lazy import cached_property
from promptls.text.wording import code

_FILE_SUFFIXES = (".json", ".yaml", ".yml")


class ReferenceTarget(NamedTuple):
    resolver: ReferenceResolver
    pointer: Pointer
    value: Json

    @property
    def schema(self) -> Traced:
        return self.resolver.document.at(self.pointer)


class DanglingReference(NamedTuple):
    # Completes "The reference leads nowhere: …".
    reason: str


class ExternalReference:
    """The reference names a schema that only the network, or the user's program, can supply."""


# None means that the reference leads into an unknown value.
Resolution = ReferenceTarget | DanglingReference | ExternalReference | None


class _Resource(NamedTuple):
    """A schema with a URI of its own, against which the references inside it are read."""

    uri: str
    pointer: Pointer
    value: Json


class _Index:
    """A document's `$id`s and anchors."""

    def __init__(self, root: Json) -> None:
        self.root = _Resource("", (), root)
        self.resources: dict[str, _Resource] = {}
        self.anchors: dict[tuple[Pointer, str], tuple[Pointer, Json]] = {}
        # By the identity of each schema object that holds a `$ref`.
        self.holders: dict[int, tuple[Pointer, _Resource]] = {}
        is_draft_4 = isinstance(root, dict) and "draft-04" in str(root.get("$schema"))
        self._id_keyword = "id" if is_draft_4 else "$id"
        self._add(root, (), self.root)

    def _add(self, node: Json, pointer: Pointer, resource: _Resource) -> None:
        if not isinstance(node, dict):
            return
        identifier = node.get(self._id_keyword)
        address, _, anchor = (identifier if isinstance(identifier, str) else "").partition("#")
        if address:
            resource = _Resource(_join(resource.uri, address), pointer, node)
            self.resources.setdefault(resource.uri, resource)
        for name in anchor, node.get("$anchor"), node.get("$dynamicAnchor"):
            if name and isinstance(name, str):
                self.anchors.setdefault((resource.pointer, name), (pointer, node))
        if "$ref" in node:
            self.holders[id(node)] = pointer, resource
        for steps, inner in subschemas(node):
            self._add(inner, pointer + steps, resource)


class ReferenceResolver:
    """Resolves the references of one document."""

    def __init__(self, document: Traced, loader: Loader) -> None:
        self.document = document
        self._loader = loader
        self._local: dict[str, Resolution] = {}

    @cached_property
    def _documents(self) -> dict[int, ReferenceResolver]:
        """Shared with every resolver that this one leads to, so that each file has one.

        It is made only when needed, because this cycle keeps the document in memory.
        """
        return {id(self.document.value): self}

    @cached_property
    def _index(self) -> _Index:
        return _Index(self.document.value)

    def resolve(self, holder: JsonObject, has_inner_ids: bool = True) -> Resolution:
        """Where the `$ref` of `holder`, a schema object of this document, leads.

        Pass `has_inner_ids=False` if no schema but the root has an `$id`. That saves a walk.
        """
        address, _, fragment = holder["$ref"].partition("#")
        if not address and not has_inner_ids:
            return self._from_root(fragment)
        pointer, resource = self._index.holders.get(id(holder), ((), self._index.root))
        if not address:
            found = self._within(resource, fragment)
            # Generators put an `$id` on every definition, but still write pointers from the root.
            return found if isinstance(found, ReferenceTarget) else self._from_root(fragment)
        uri = _join(resource.uri, address)
        if named := self._index.resources.get(uri) or self._index.resources.get(address):
            return self._within(named, fragment)
        folder = self.document.at((*pointer, "$ref")).origin.span.source.path.parent
        return self._in_file(folder, address, fragment, has_remote_base=_is_remote(uri))

    def _from_root(self, fragment: str) -> Resolution:
        if fragment not in self._local:
            self._local[fragment] = self._within(_Resource("", (), self.document.value), fragment)
        return self._local[fragment]

    def _within(self, resource: _Resource, fragment: str) -> Resolution:
        if fragment and not unquote(fragment).startswith("/"):
            if anchored := self._index.anchors.get((resource.pointer, unquote(fragment))):
                return ReferenceTarget(self, *anchored)
            reason = f"no schema has the anchor {code(fragment)}"
            return DanglingReference(reason) if self._is_known else None
        if found := resolve_reference(resource.value, f"#{fragment}"):
            return ReferenceTarget(self, resource.pointer + found[0], found[1])
        return _missing_step(resource.value, fragment)

    @cached_property
    def _is_known(self) -> bool:
        return is_known(self.document.value)

    def _in_file(
        self, folder: Path, address: str, fragment: str, has_remote_base: bool
    ) -> Resolution:
        if _is_remote(address) or not address.lower().endswith(_FILE_SUFFIXES):
            return ExternalReference()
        path = folder / unquote(address)
        source = self._loader.find(path)
        if source is None:
            is_elsewhere = has_remote_base or self._loader.is_out_of_bounds(path)
            return (
                ExternalReference()
                if is_elsewhere
                else DanglingReference(f"cannot read {code(address)}")
            )
        from promptls.languages.documents import parse_document

        try:
            document = parse_document(source)
        except Malformed as malformed:
            line = malformed.finding.span.line + 1
            return DanglingReference(f"{code(address)} does not parse at line {line}")
        if id(document.value) not in self._documents:
            other = self._documents[id(document.value)] = ReferenceResolver(document, self._loader)
            other._documents = self._documents
        return self._documents[id(document.value)]._from_root(fragment)


def _missing_step(root: Json, fragment: str) -> DanglingReference | None:
    reached, holder = "#", root
    for step in fragment.split("/")[1:]:
        found = resolve_reference(holder, f"#/{step}")
        if found is None:
            break
        reached, holder = f"{reached}/{step}", found[1]
    else:
        step = fragment
    is_open = (
        isinstance(holder, Unknown)
        or (isinstance(holder, dict) and not is_complete(holder))
        or (isinstance(holder, list) and any(isinstance(item, Unknown) for item in holder))
    )
    where = "the root" if reached == "#" else code(reached)
    return None if is_open else DanglingReference(f"{where} has no {code(step)}")


def _join(base: str, address: str) -> str:
    try:
        return urldefrag(urljoin(base, address)).url
    except ValueError:
        return address


def _is_remote(address: str) -> bool:
    """Whether it is anything but a relative path."""
    try:
        return address.startswith(("/", "\\")) or bool(urlsplit(address).scheme)
    except ValueError:
        return True
