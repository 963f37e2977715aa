"""The six chat items and a saved chat state, as pydantic models. Unknown fields are kept."""

import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, TypeAdapter

from grokview.store.disk.values import Json
from grokview.store.sources.grok.chat.items import Item
from grokview.store.sources.grok.chat.tokens import DEFAULT_CONTEXT_WINDOW


class _Model(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True)


class Call(_Model):
    """A tool call. `arguments` is JSON text."""

    id: str
    name: str
    arguments: str = "{}"

    @classmethod
    def of(cls, name: str, /, **arguments: object) -> "Call":
        """A call with a new id."""
        from grokview.store.sources.grok.writer.publishing import new_id

        return cls(id=f"call_{new_id()}", name=name, arguments=json.dumps(arguments))


class SystemItem(_Model):
    type: Literal["system"] = "system"
    content: str


class UserItem(_Model):
    type: Literal["user"] = "user"
    content: list[Json]  # parts: {"type": "text", "text": ...} or {"type": "image", "url": ...}
    synthetic_reason: str | None = None
    prompt_index: int | None = None


class AssistantItem(_Model):
    type: Literal["assistant"] = "assistant"
    content: str = ""
    tool_calls: list[Call] | None = None


class ToolResultItem(_Model):
    type: Literal["tool_result"] = "tool_result"
    tool_call_id: str
    content: str


class BackendToolCallItem(_Model):
    type: Literal["backend_tool_call"] = "backend_tool_call"
    kind: Json


class ReasoningItem(_Model):
    type: Literal["reasoning"] = "reasoning"
    id: str = ""
    summary: list[Json] = []
    encrypted_content: str | None = None


def _type_of(value: Any) -> Any:
    return value.get("type") if isinstance(value, dict) else getattr(value, "type", None)


ChatItem = Annotated[
    Annotated[SystemItem, Tag("system")]
    | Annotated[UserItem, Tag("user")]
    | Annotated[AssistantItem, Tag("assistant")]
    | Annotated[ToolResultItem, Tag("tool_result")]
    | Annotated[BackendToolCallItem, Tag("backend_tool_call")]
    | Annotated[ReasoningItem, Tag("reasoning")],
    Discriminator(_type_of),
]
_CHAT_ITEM: TypeAdapter[ChatItem] = TypeAdapter(ChatItem)


class SamplingConfig(BaseModel):
    base_url: str = ""
    model: str = ""
    context_window: int = Field(default=DEFAULT_CONTEXT_WINDOW, gt=0)


class Snapshot(BaseModel):
    """A chat state at one moment. Other fields, grok's credentials among them, are dropped."""

    version: Literal[1] = 1
    conversation: list[ChatItem]
    sampling_config: SamplingConfig = Field(default_factory=SamplingConfig)
    prompt_index: int = 0
    total_tokens: int = 0
    estimate_at_last_response: int = 0
    agent_edited_paths: list[str] = []
    prompt_texts: list[str] = []
    stream_start_ms: int | None = None
    turn_start_ms: int | None = None
    last_compaction_prompt_index: int | None = None


def to_item(model: ChatItem) -> Item:
    """Return a model as grok stores it: a known field that is None is left out."""
    data = model.model_dump(mode="json")
    declared = type(model).model_fields
    kept = {
        name: value for name, value in data.items() if value is not None or name not in declared
    }
    return Item(kept)


def to_model(item: Item) -> ChatItem:
    return _CHAT_ITEM.validate_python(item.data)
