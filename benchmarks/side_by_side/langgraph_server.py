"""The same procedure on LangGraph, behind FastAPI, with SQLite checkpoints.

With LEAN=1 its replies are fixed, so a turn has one model call, and it saves one checkpoint a turn.
"""

import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import date
from typing import Any, Literal

import httpx
from fastapi import FastAPI
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langchain_core.runnables import RunnableConfig
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import Command, interrupt
from pydantic import BaseModel

MOCK = os.environ["MOCK_URL"]
LEAN = os.environ.get("LEAN") == "1"
PERSONA = "You are the support agent of an online shop. Be brief and kind. Use only the facts given."
llm = ChatOpenAI(model="mock", base_url=f"{MOCK}/v1", api_key="unused")
shop = httpx.AsyncClient(base_url=f"{MOCK}/tools")

Json = dict[str, Any]


class State(MessagesState, total=False):
    procedure: str
    order_number: str | None
    order: Json
    has_photo: bool | None
    choice: str | None
    confirmed: bool | None
    result: Json


class Intent(BaseModel):
    procedure: Literal["damaged_item", "other"]


class OrderNumber(BaseModel):
    order_number: str | None


class Photo(BaseModel):
    has_photo: bool | None


class Choice(BaseModel):
    choice: Literal["refund", "replacement"] | None


class Confirmation(BaseModel):
    confirmed: bool | None


Node = Callable[[State], Awaitable[Any]]


def say(instruction: str) -> Node:
    """A node that words one message to the customer."""

    async def node(state: State) -> Json:
        step = instruction.format(**state)
        if LEAN:
            return {"messages": [AIMessage(step)]}
        return {"messages": [await llm.ainvoke([SystemMessage(f"{PERSONA}\nStep: {step}"), *state["messages"]])]}

    return node


def read(schema: type[BaseModel], task: str, wait: bool = True) -> Node:
    """A node that waits for the customer, then extracts one field from what they said."""
    model = llm.with_structured_output(schema)

    async def node(state: State) -> Json:
        new = [HumanMessage(interrupt("customer"))] if wait else []
        answer = await model.ainvoke([SystemMessage(f"{task} Use null if unclear."), *state["messages"], *new])
        return {"messages": new, **answer.model_dump()}

    return node


async def call(tool: str, body: Json, headers: dict[str, str] | None = None) -> Any:
    return (await shop.post(f"/{tool}", json=body, headers=headers)).raise_for_status().json()


async def lookup(state: State) -> Json:
    return {"order": await call("lookup_order", {"order_number": state["order_number"]})}


async def refund(state: State, config: RunnableConfig) -> Json:
    body = {"order_number": state["order_number"], "amount": state["order"]["total"]}
    key = f"{config['configurable']['thread_id']}:refund"
    return {"result": await call("issue_refund", body, {"Idempotency-Key": key})}


def eligibility(state: State) -> str:
    if (date.today() - date.fromisoformat(state["order"]["delivered_on"])).days > 30:
        return "too_late"
    return "goodwill" if state["order"]["final_sale"] else "ask_choice"


def decision(state: State) -> str:
    if not state["confirmed"]:
        return "ask_confirm" if state["confirmed"] is None else "ask_choice"
    # Replacements and approvals are outside the measured path, so they go to a person.
    return "refund" if state["choice"] == "refund" and state["order"]["total"] <= 400 else "handoff"


def route(choose: Callable[[State], str]) -> Node:
    async def edge(state: State) -> str:  # async, or LangGraph would run each edge on a worker thread
        return choose(state)

    return edge


def build() -> Any:
    g = StateGraph(State)
    nodes = {
        "classify": read(Intent, "Which procedure does the customer need?", wait=False),
        "ask_order": say("Ask for the order number."),
        "get_order": read(OrderNumber, "Extract the order number."),
        "lookup": lookup,
        "ask_photo": say("Ask for one photo of the damage to the {order[item]}."),
        "get_photo": read(Photo, "Did the customer provide a photo?"),
        "ask_choice": say("Offer a replacement or a full refund."),
        "get_choice": read(Choice, "Which option did the customer choose?"),
        "ask_confirm": say("Confirm a {choice} of ${order[total]:.2f} to the card ending {order[card_last4]}."),
        "get_confirm": read(Confirmation, "Did the customer clearly confirm?"),
        "refund": refund,
        "close": say("Say that refund {result[refund_id]} arrives in {result[eta_days]} days."),
        "too_late": say("Explain the 30-day window and hand off to the Returns team."),
        "goodwill": say("Offer a 20% goodwill credit."),
        "handoff": say("Say that a colleague will take over."),
    }
    for name, node in nodes.items():
        g.add_node(name, node)
    for edge in [
        (START, "classify"),
        ("ask_order", "get_order"),
        ("lookup", "ask_photo"),
        ("ask_photo", "get_photo"),
        ("ask_choice", "get_choice"),
        ("ask_confirm", "get_confirm"),
        ("refund", "close"),
        ("close", END),
        ("too_late", END),
        ("goodwill", END),
        ("handoff", END),
    ]:
        g.add_edge(*edge)
    choices: dict[str, Callable[[State], str]] = {
        "classify": lambda s: "ask_order" if s["procedure"] == "damaged_item" else "handoff",
        "get_order": lambda s: "lookup" if s["order_number"] else "ask_order",
        "get_photo": eligibility,
        "get_choice": lambda s: "ask_confirm" if s["choice"] else "ask_choice",
        "get_confirm": decision,
    }
    for name, choose in choices.items():
        g.add_conditional_edges(name, route(choose))
    return g


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    async with AsyncSqliteSaver.from_conn_string(os.environ["DB"]) as saver:
        await saver.setup()
        app.state.graph = build().compile(checkpointer=saver)
        yield


app = FastAPI(lifespan=lifespan)


class Message(BaseModel):
    text: str


@app.get("/healthz")
async def healthz() -> Json:
    return {}


@app.post("/threads/{thread}/messages")
async def message(thread: str, body: Message) -> Json:
    graph, config = app.state.graph, {"configurable": {"thread_id": thread}}
    waiting = (await graph.aget_state(config)).interrupts
    command = Command(resume=body.text) if waiting else {"messages": [HumanMessage(body.text)]}
    state = await graph.ainvoke(command, config, durability="exit" if LEAN else "sync")
    return {"reply": state["messages"][-1].content}
