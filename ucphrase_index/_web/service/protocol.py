"""The service's requests and answers."""

from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from ucphrase_index._base import jsonio
from ucphrase_index._search.query_keys import MAX_CHARACTERS
from ucphrase_index._search.ranking import MAX_CHARACTERS as MAX_QUERY_CHARACTERS


class RefusalError(Exception):
    """A request that is answered with an error status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class TagRequest(BaseModel):
    """Give exactly one of `text`, `document` and `documents`."""

    model_config = ConfigDict(strict=True, extra="forbid")

    text: Any = Field(
        default=None, description="The first field's value.", json_schema_extra={"type": "string"}
    )
    document: dict[Any, Any] | None = None
    documents: list[dict[Any, Any]] | None = None
    index: str | None = Field(
        default=None,
        max_length=1000,
        description="Follow this index's stored settings and statistics.",
    )
    fields: list[str] | None = Field(
        default=None,
        min_length=1,
        max_length=200,
        description="With `index`, they must be that index's fields.",
    )
    target: str | None = Field(
        default=None, description="With `index`, it must be that index's target."
    )


class CompletionRequest(BaseModel):
    """For callers that can send and receive only strings."""

    model_config = ConfigDict(strict=True, extra="forbid")

    index: str = Field(max_length=1000)
    input: str | dict[Any, Any] = Field(description="A document, perhaps as JSON, or plain text.")


class KeysRequest(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    index: str = Field(max_length=1000)
    query: str = Field(max_length=MAX_CHARACTERS, description="What a user typed.")


class QueryRequest(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    index: str = Field(max_length=1000)
    query: str = Field(
        max_length=MAX_QUERY_CHARACTERS,
        validation_alias=AliasChoices("query", "text"),
        description="What a user typed.",
    )
    filter: str | dict[str, Any] | list[dict[str, Any]] | None = Field(
        default=None, description="The query or queries that the user's documents must match."
    )


class FacetsRequest(QueryRequest):
    size: int = Field(default=10, ge=0, le=100)


class SuggestRequest(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    index: str = Field(max_length=1000)
    query: str = Field(
        max_length=MAX_CHARACTERS,
        validation_alias=AliasChoices("query", "text"),
        description="What a user has typed so far.",
    )
    size: int = Field(default=10, ge=0, le=100)


class Tagged(BaseModel):
    enrichment: dict[str, Any] | None = Field(
        default=None, description="What `enrich` would store."
    )
    error: str | None = Field(default=None, description="Why this document has no enrichment.")


class TagAnswer(Tagged):
    results: list[Tagged] | None = Field(
        default=None, description="For `documents`, one each, in order."
    )


def parse_tag(body: bytes) -> TagRequest:
    request: TagRequest = parse(TagRequest, body)
    if sum(part is not None for part in (request.text, request.document, request.documents)) != 1:
        raise RefusalError(422, "Give exactly one of 'text', 'document' and 'documents'.")
    if not isinstance(request.text, str | None):  # Pydantic's own check refuses lone surrogates.
        raise RefusalError(422, "text: Input should be a valid string.")
    return request


def parse_completion(body: bytes) -> TagRequest:
    request = parse(CompletionRequest, body)
    try:
        document = jsonio.loads(request.input) if isinstance(request.input, str) else request.input
        return TagRequest(index=request.index, document=document | {})
    except (ValueError, TypeError):
        return TagRequest(index=request.index, text=request.input)


def parse(kind: type[BaseModel], body: bytes) -> Any:
    try:
        value = jsonio.loads(body)
    except ValueError as error:
        raise RefusalError(400, f"The body is not valid JSON: {error}.") from None
    if not isinstance(value, dict):
        raise RefusalError(422, 'The body must be an object, such as {"text": "..."}.')
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        location = ".".join(map(str, first["loc"]))[:100]
        raise RefusalError(422, f"{location}: {first['msg']}. See /openapi.json.") from None
