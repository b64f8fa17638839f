"""Talks to goalpost with the official OpenAI library: openai_client.py URL TOKEN.

The model behind goalpost repeats all that the user has said, and fails on "fail".
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import openai
from openai.types.chat import ChatCompletionMessageParam

MODEL = "agent:main"


def user(text: str) -> list[ChatCompletionMessageParam]:
    return [{"role": "user", "content": text}]


@contextmanager
def raises(kind: type[openai.APIError], code: str) -> Iterator[None]:
    try:
        yield
    except kind as error:
        assert error.code == code, error
    else:
        raise AssertionError(f"expected {kind.__name__}")


def completes(client: openai.OpenAI) -> None:
    assert [model.id for model in client.models.list()] == [MODEL]
    messages: list[ChatCompletionMessageParam] = [
        *user("one"),
        {"role": "assistant", "content": "Noted."},
        *user("二"),
    ]
    completion = client.chat.completions.create(model=MODEL, messages=messages, temperature=0)
    assert completion.choices[0].message.content == "You said: one, 二", completion
    assert completion.usage and completion.usage.total_tokens == 15, completion


def streams(client: openai.OpenAI) -> None:
    with client.chat.completions.stream(
        model=MODEL, messages=user("hello"), stream_options={"include_usage": True}
    ) as stream:
        deltas = [event.delta for event in stream if event.type == "content.delta" and event.delta]
        completion = stream.get_final_completion()
    assert len(deltas) > 1, deltas
    assert completion.choices[0].message.content == "You said: hello", completion
    assert completion.usage and completion.usage.total_tokens == 15, completion


def remembers_a_session(client: openai.OpenAI) -> None:
    session = {"session_id": "main:python:notes"}
    client.chat.completions.create(model=MODEL, messages=user("maple"), extra_body=session)
    completion = client.chat.completions.create(model=MODEL, messages=user("and?"), extra_body=session)
    assert completion.choices[0].message.content == "You said: maple, and?", completion


def raises_typed_errors(client: openai.OpenAI) -> None:
    with raises(openai.AuthenticationError, "unauthorized"):
        client.with_options(api_key="wrong").models.list()
    with raises(openai.NotFoundError, "model_not_found"):
        client.chat.completions.create(model="agent:nobody", messages=user("hello"))
    with raises(openai.BadRequestError, "invalid_request"):
        client.chat.completions.create(model=MODEL, messages=user("hello"), extra_body={"session_id": "notes"})
    with raises(openai.InternalServerError, "llm_error"):
        client.chat.completions.create(model=MODEL, messages=user("fail"))
    with raises(openai.APIError, "llm_error"):
        list(client.chat.completions.create(model=MODEL, messages=user("fail"), stream=True))


def main() -> None:
    url, token = sys.argv[1:]
    direct = openai.DefaultHttpxClient(trust_env=False)
    # Strict, the library checks every reply against its own types.
    client = openai.OpenAI(base_url=f"{url}/v1", api_key=token, http_client=direct, _strict_response_validation=True)
    for check in (completes, streams, remembers_a_session, raises_typed_errors):
        check(client)


if __name__ == "__main__":
    main()
