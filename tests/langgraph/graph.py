"""A graph with no model in it, which answers by the last message's first word."""

import asyncio
from pathlib import Path
from typing import Any
from uuid import uuid4

from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import interrupt


@tool
def deploy(target: str) -> str:
    """Deploys, if a person agrees."""
    return f"{target}: {interrupt({'question': 'Deploy now?', 'options': ['yes', 'no']})}"


@tool
def pick() -> str:
    """Lets a person choose."""
    return str(interrupt({"question": "Which colour?", "options": ["red", "green", "blue"]}))


@tool
def wipe() -> str:
    """Asks in a shape of its own."""
    return f"wiped: {interrupt({'disk': 'scratch'})}"


@tool
def reboot() -> str:
    """Stands behind a breakpoint."""
    return "rebooted"


def check_history(state: MessagesState) -> None:
    """Providers refuse a history in which a tool call has no result."""
    messages = state["messages"]
    calls = {call["id"] for message in messages if isinstance(message, AIMessage) for call in message.tool_calls}
    if calls != {message.tool_call_id for message in messages if isinstance(message, ToolMessage)}:
        raise ValueError("a tool call has no result")


def calling(name: str, arguments: dict[str, str]) -> dict[str, Any]:
    return {"messages": [AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": str(uuid4())}])]}


async def wait_for_release(folder: Path) -> None:
    await asyncio.to_thread((folder / "reached").touch)
    while not await asyncio.to_thread((folder / "released").exists):
        await asyncio.sleep(0.05)


async def agent(state: MessagesState) -> dict[str, Any]:
    check_history(state)
    last = state["messages"][-1]
    word, _, rest = last.text.partition(" ")
    turn = sum(isinstance(message, HumanMessage) for message in state["messages"])
    if isinstance(last, ToolMessage):
        answer = f"The tool said {last.text}."
    elif word == "deploy":
        return calling("deploy", {"target": rest})
    elif word in ("pick", "wipe", "reboot"):
        return calling(word, {})
    elif word == "crash":
        raise ValueError("private words of the graph")
    elif word == "wait":
        await wait_for_release(Path(rest))
        answer = f"Released in turn {turn}."
    else:
        answer = f"Turn {turn}: {last.text}"
    return {"messages": [await GenericFakeChatModel(messages=iter([answer])).ainvoke(state["messages"])]}


def route(state: MessagesState) -> str:
    last = state["messages"][-1]
    if not isinstance(last, AIMessage) or not last.tool_calls:
        return END
    return "guarded" if last.tool_calls[0]["name"] == "reboot" else "tools"


builder = StateGraph(MessagesState)
builder.add_node(agent)
builder.add_node("tools", ToolNode([deploy, pick, wipe]))
builder.add_node("guarded", ToolNode([reboot]))
builder.add_edge(START, "agent")
builder.add_conditional_edges("agent", route)
builder.add_edge("guarded", "agent")
builder.add_edge("tools", "agent")
graph = builder.compile(interrupt_before=["guarded"])
