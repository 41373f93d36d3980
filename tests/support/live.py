"""Short ways to write a flow, and to play it with an engine that follows a list."""

import json

import nev_bench


def write_flow(folder, /, steps=("Go on. Done when: it is done.",), name="flow", **header):
    header = {"must_have": ["Finished"]} | header
    lines = [f"{key}: {json.dumps(value)}" for key, value in header.items()]
    numbered = [f"{number}. {step}" for number, step in enumerate(steps, 1)]
    (path := folder / f"{name}.md").write_text("\n".join(["---", *lines, "---", *numbered]))
    return path


def following(*moves):
    """Each move answers one request: a probability of `done`, BLOCKED, whole answers, or an
    element's name with perhaps an input's. After the last it says done."""
    waiting = list(moves)

    def engine(request):
        move = waiting.pop(0) if waiting else 1.0
        return move(request) if callable(move) else answers_for(request, move)

    return engine


def answers_for(request, move, prefix=""):
    if isinstance(move, float):
        return {f"{prefix}done": {"noul": move}, f"{prefix}operation": "BLOCKED"}
    if not isinstance(move, str | tuple):
        return move
    if move == "BLOCKED":
        return {f"{prefix}operation": move}
    name, *input = [move] if isinstance(move, str) else move
    index = next(its["index"] for its in request["state"]["elements"] if its["name"] == name)
    questions = request["questions"]
    target = next(
        q for q in questions if q.endswith("_target") and index in questions[q]["criteria"]
    )
    chosen = {"operation": target.split("_")[-2].upper(), target.removeprefix("next_"): index}
    chosen |= {f"value_{index}": its for its in input}
    return {prefix + question: answer for question, answer in chosen.items()}


def played(flows, engine, **options):
    """The first episode's trace, and the score."""
    run = nev_bench.predict(nev_bench.load("flows", "test", flows=flows), engine, **options)
    return json.loads(run[0]["prediction"]), nev_bench.score(run, per_row=True)


def play_page(folder, html, *moves, **flow):
    (folder / "site").mkdir(exist_ok=True)
    (folder / "site/index.html").write_text(html, encoding="utf-8")
    return played(write_flow(folder, folder="site", **flow), following(*moves))


def history(trace):
    return trace["last_page"]["recent_actions"]
