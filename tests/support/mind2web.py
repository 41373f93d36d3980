"""Made-up Mind2Web data: pages in its dialect, and steps in the layouts of both releases."""

import copy
import json
import random
import re
import uuid

import pyarrow as pa
import pyarrow.parquet as pq
from lxml import etree

from nevkit.pages.html import parse_html

TEXTS = pa.list_(pa.string())
SCHEMA = pa.schema(
    {
        **dict.fromkeys(("action_uid", "raw_html", "cleaned_html", "operation"), pa.string()),
        **dict.fromkeys(("pos_candidates", "neg_candidates"), TEXTS),
        **dict.fromkeys(("website", "domain", "subdomain", "annotation_id"), pa.string()),
        "confirmed_task": pa.string(),
        "screenshot": pa.struct({"bytes": pa.binary(), "path": pa.string()}),
        "action_reprs": TEXTS,
        **dict.fromkeys(("target_action_index", "target_action_reprs"), pa.string()),
    }
)
MARKER = "data_pw_testid_buckeye"
_KEPT = ("alt", "aria-label", "name", "placeholder", "role", "title", "type", "value")
_DROPPED = {("type", "hidden"), ("role", "link"), ("role", "none"), ("role", "presentation")}
_UNRENDERED = ("head", "script", "style", "template")
_CLICKABLE = ("a", "input", "label")


def uid(*parts):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, "/".join(map(str, parts))))


def to_dialect(html):
    """An HTML page as Mind2Web would store it, before `number`. `data-is` and `onclick` stay."""
    root = etree.Element("html")
    _convert(parse_html(html), root)
    return root


def _convert(source, node):
    for name, value in source.items():
        if name in ("data-is", "onclick") or (name in _KEPT and value):
            node.set(name if name == "data-is" else name.replace("-", "_"), value)
    if source.tag == "input" and source.get("value"):
        node.set("input_value", source.get("value"))
    for name, stored in (("checked", "input_checked"), ("selected", "option_selected")):
        if source.get(name) is not None:
            node.set(stored, "true")
    _add_text(node, source.text)
    for child in source:
        if child.tag not in _UNRENDERED:
            _convert(child, etree.SubElement(node, re.sub(r"[^\w-]", "_", child.tag)))
        _add_text(node, child.tail)


def _add_text(node, text):
    if text and text.strip():
        etree.SubElement(node, "text").text = text.strip()


def number(root, first=1):
    """Give out `backend_node_id`s and clean the tree. Returns the candidates and `data-is` ids."""
    candidates, named = {}, {}
    for id, node in enumerate(root.iter(), first):
        node.set("backend_node_id", id := str(id))
        for name in node.attrib.pop("data-is", "").split():
            named.setdefault(name, []).append(id)
        clickable = node.attrib.pop("onclick", None) is not None or node.tag in _CLICKABLE
        if node.tag not in ("html", "body", "text", "option") and node.get("type") != "hidden":
            attributes = {**node.attrib, "bounding_box_rect": f"24,{id}.5,305.25,48"}
            attributes["class"] = f"c-{node.tag} c-{node.tag}--plain"
            if clickable:
                attributes["is_clickable"] = "true"
            stored = {"tag": node.tag, "attributes": json.dumps(attributes), "backend_node_id": id}
            candidates[id] = stored
        for name, _ in _DROPPED & set(node.items()):
            del node.attrib[name]
    return candidates, named


def make_row(page, candidates, positives, *, id, reprs, position=0, **columns):
    """A row of Multimodal-Mind2Web. The operation is that of `reprs[position]`."""
    word, _, value = reprs[position].rpartition(" -> ")[2].partition(": ")
    op = word if word in ("TYPE", "SELECT") else "CLICK"
    flags = {"is_original_target": True, "is_top_level_target": True}
    mark = f'backend_node_id="{positives[0]}"' if positives else "<html"
    return {
        "action_uid": id,
        "raw_html": page.replace(mark, f'{mark} {MARKER}="{id}"', 1),
        "cleaned_html": page,
        "operation": json.dumps({"original_op": word, "value": value.replace(":", " "), "op": op}),
        "pos_candidates": [json.dumps(candidates[node] | flags) for node in positives],
        "neg_candidates": [json.dumps(c) for n, c in candidates.items() if n not in positives],
        "website": "example",
        "domain": "Shopping",
        "subdomain": "General",
        "annotation_id": uid("task of", id),
        "confirmed_task": "Do what the page is for.",
        "screenshot": None,
        "action_reprs": list(reprs),
        "target_action_index": str(position),
        "target_action_reprs": reprs[position],
    } | columns


def row_of(html, action="[button]  Go -> CLICK", *, target="target", first=1, **more):
    """A step on an HTML page, whose positives are the elements with `data-is="target"`."""
    root = to_dialect(html)
    candidates, named = number(root, first)
    page = etree.tostring(root, encoding="unicode", pretty_print=True)
    more = {"id": uid(html, action), "reprs": [action]} | more
    return make_row(page, candidates, named.get(target, []), **more)


def shard_bytes(rows, schema=SCHEMA, **options):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(rows, schema), sink, **options)
    return sink.getvalue().to_pybytes()


def write_shard(folder, rows, split="test_website", **options):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{split}-00000-of-00001-0a1b.parquet").write_bytes(shard_bytes(rows, **options))
    return str(folder)


def write_list(folder, ids, split="test_website", variant="explicit"):
    (folder / "mind2web-ids").mkdir(parents=True, exist_ok=True)
    (folder / "mind2web-ids" / f"m2w_{split}.{variant}.txt").write_text("\n".join(ids) + "\n")
    return str(folder)


def original_tasks(rows):
    """Whole tasks' rows in the layout of the original release."""
    of_task = ("website", "domain", "subdomain", "annotation_id", "confirmed_task", "action_reprs")
    tasks = {}
    for row in rows:
        task = tasks.setdefault(
            row["annotation_id"], {k: row[k] for k in of_task} | {"actions": []}
        )
        action = {key: row[key] for key in ("action_uid", "raw_html", "cleaned_html")}
        action["operation"] = json.loads(row["operation"])
        for key in ("pos_candidates", "neg_candidates"):
            action[key] = [json.loads(candidate) for candidate in row[key]]
        task["actions"].append(action)
    return list(tasks.values())


def made_up_pages(count, seed=0):
    """Shop pages of 30 to 60 controls, with names of all lengths and some rare roles."""
    draw = random.Random(seed)
    words = ("lamp", "chair", "oak", "blue", "wool", "travel", "small", "garden", "kettle", "new")

    def text(most):
        return " ".join(draw.choices(words, k=draw.randint(1, most))).capitalize()

    def card():
        extra = draw.choice(
            [
                f"<label><input type=checkbox> {text(3)}</label>",
                f"<label>{text(2)}</label><input type=text name=q>",
                f"<select aria-label='{text(2)}'><option selected>{text(1)}</select>",
                f"<span role={draw.choice(['tab', 'switch', 'menuitem'])}>{text(2)}</span>",
                *[""] * 6,
            ]
        )
        return (
            f"<li><div><img alt='{text(3)}'><h3><a href=#><span>{text(7)}</span></a></h3>"
            f"<p>{text(14)}</p></div><div>{extra}<button>Add to basket</button></div></li>"
        )

    def page():
        links = "".join(f"<li><a href=#>{text(2)}</a></li>" for _ in range(10))
        cards = "".join(card() for _ in range(draw.randint(9, 20)))
        return f"<nav aria-label=Menu><ul>{links}</ul></nav><h1>{text(4)}</h1><ul>{cards}</ul>"

    return [page() for _ in range(count)]


def joined(trees):
    """One numbered page of several from `to_dialect`: its tree and its candidates."""
    root = etree.Element("html")
    body = etree.SubElement(root, "body")
    for tree in trees:
        part = copy.deepcopy(tree.find("body"))
        part.tag = "div"
        body.append(part)
    return root, number(root)[0]
