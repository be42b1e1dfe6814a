"""One OpenAI-compatible chat endpoint. Whatever is wrong with it is a harness error, and never the model's."""

import asyncio
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Annotated

import httpx
from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from closeout.host.occupant import Clock
from closeout.model import limits
from closeout.model.errors import HarnessError


class _Open(BaseModel):
    """Providers add fields, such as signed reasoning, that they expect to be sent back."""

    model_config = ConfigDict(extra="allow")


class Function(_Open):
    name: str
    arguments: str = ""


class ToolCall(_Open):
    id: str
    function: Function


class Message(_Open):
    role: str = "assistant"
    content: str | None = None
    tool_calls: list[ToolCall] | None = None


class _Choice(BaseModel):
    message: Message


class _Tokens(BaseModel):
    prompt_tokens: int
    completion_tokens: int


class Completion(BaseModel):
    model: str = ""
    choices: Annotated[list[_Choice], Field(min_length=1)]
    usage: _Tokens | None = None


class ContextFull(Exception):
    """The conversation no longer fits, which is the model's own limit."""


@dataclass
class Provider:
    http: httpx.AsyncClient
    clock: Clock
    complaints: list[str] = field(default_factory=list)
    """The provider's own words. They may quote a key, so they are kept out of the history."""

    async def complete(self, request: dict[str, JsonValue]) -> Completion:
        """Only the attempt that succeeds counts against the turn's deadline."""
        with self.clock.paused():
            for attempt in range(1, limits.MODEL_ATTEMPTS + 1):
                began_at, pause_s = time.monotonic(), 2.0 ** (attempt - 1)
                try:
                    answer = await self.http.post("chat/completions", json=request)
                except httpx.HTTPError as error:
                    problem = f"did not answer ({type(error).__name__})"
                else:
                    if answer.is_success:
                        self.clock.used_s += time.monotonic() - began_at
                        return self._read(answer)
                    problem, pause_s = self._refusal(answer), retry_after_s(answer, pause_s)
                if pause_s > limits.RETRY_AFTER_S_MAX:
                    raise HarnessError(f"the model's provider {problem}, and asked for a pause of {pause_s:.0f} s")
                if attempt < limits.MODEL_ATTEMPTS:
                    await asyncio.sleep(pause_s)
        raise HarnessError(f"the model's provider {problem}, on the last of {limits.MODEL_ATTEMPTS} attempts")

    def _read(self, answer: httpx.Response) -> Completion:
        try:
            return Completion.model_validate_json(answer.content)
        except ValidationError as error:
            self.complaints.append(answer.text[:2000])
            raise HarnessError("the model's provider answered with something that is not a chat completion") from error

    def _refusal(self, answer: httpx.Response) -> str:
        """Returns only if another attempt might do better."""
        status, text = answer.status_code, answer.text.lower()
        self.complaints.append(f"{status}: {answer.text[:2000]}")
        if status in (400, 413) and any(words in text for words in ("context", "too long")):
            raise ContextFull
        if status < 500 and status not in (408, 409, 429):
            raise HarnessError(f"the model's provider refused with status {status}; check the model, URL and key")
        return f"answered with status {status}"


def retry_after_s(answer: httpx.Response, otherwise_s: float) -> float:
    """The header holds seconds, or a date."""
    given = answer.headers.get("Retry-After", "")
    try:
        if given.replace(".", "", 1).isdecimal():
            return float(given)
        return max((parsedate_to_datetime(given) - datetime.now(UTC)).total_seconds(), 0)
    except (TypeError, ValueError):
        return otherwise_s
