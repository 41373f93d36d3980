"""Answering a chat prompt by choosing among the elements that it lists."""

from collections.abc import Callable
from dataclasses import replace

from nevkit.core.candidates import Candidates
from nevkit.core.row import Request
from nevkit.inference.engines.base import Reply


def choose(answer: Callable[[Request], Reply], candidates: Candidates) -> Reply:
    listed = {str(number): its for number, its in enumerate(candidates.listed, 1)}
    elements = [{"index": index, "name": its.text} for index, its in listed.items()]
    criteria = {index: its.text for index, its in listed.items()}
    question = {"type": "choice", "instructions": {"step": candidates.goal}, "criteria": criteria}
    reply = answer({"state": {"elements": elements}, "questions": {"target": question}})
    if reply.error:
        return reply
    chosen = listed[reply.prediction["target"]["choice"]] if listed else None
    return replace(reply, prediction=candidates.reply(chosen))
