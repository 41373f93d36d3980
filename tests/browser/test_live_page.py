"""`step(page=…)`: what is on the screen now."""

import asyncio
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import nev_bench
from nev_bench import BenchError, BenchWarning
from tools.fixtures.mind2web_chromium import chromium
from tools.fixtures.sites import site

pytestmark = pytest.mark.browser
PAGES = {}


@pytest.fixture(scope="module")
def origins():
    """Chromium gives `localhost` another process than 127.0.0.1."""
    with site(PAGES) as own, site(PAGES) as other:
        yield own.origin, other.origin, other.origin.replace("127.0.0.1", "localhost")


@pytest.fixture(scope="module")
def tab(origins):
    with chromium(*origins) as opened:
        yield opened


@pytest.fixture
def read(tab, origins):
    def step(html=None, **keywords):
        if html is not None:
            PAGES["/"] = f"<!doctype html>{html}"
            tab.goto(f"{origins[0]}/")
        return nev_bench.step("Go on", page=tab, **keywords)

    return step


def listed(request):
    return [(element["role"], element["name"]) for element in request["state"]["elements"]]


def test_it_reads_what_was_typed_ticked_and_chosen(read, tab, origins):
    read("""<title>Order</title><label>Name <input value="old"></label>
      <label><input type="checkbox" checked> Wrap</label>
      <select aria-label="Size"><option selected>S<option>M</select>
      <textarea aria-label="Note">old</textarea>""")
    tab.fill("input", "Ada")
    tab.uncheck("[type=checkbox]")
    tab.select_option("select", "M")
    tab.fill("textarea", "")
    state = read()["state"]
    assert [(e["name"], e.get("value"), e.get("checked")) for e in state["elements"]] == [
        ("Name", "Ada", None),
        ("Wrap", None, False),
        ("Size", "M", None),
        ("Note", None, None),
    ]
    assert state["page"] == {"content": [], "title": "Order", "url": f"{origins[0]}/"}


@pytest.mark.parametrize(
    "hiding",
    [
        '<div style="display: none">{}</div>',
        '<div style="visibility: hidden">{}<p style="visibility: visible">shown</p></div>',
        '<div style="opacity: 0">{}</div>',
        '<div style="font-size: 0">{}</div>',
        '<div style="color: transparent">{}</div>',
        '<div style="height: 0; overflow: hidden">{}</div>',
        '<div style="content-visibility: hidden">{}</div>',
        "<details><summary>More</summary>{}</details>",
        '<div style="transform: scale(0)">{}</div>',
        '<div style="position: fixed; top: 0; right: 0; transform: translateX(110%)">{}</div>',
        '<div style="position: absolute; left: -9999px">{}</div>',
        '<div style="position: absolute; width: 1px; height: 1px; overflow: hidden">{}</div>',
        '<div style="clip-path: inset(100%)">{}</div>',
        '<div aria-hidden="true">{}</div>',
        '<iframe style="opacity: 0" srcdoc="{}"></iframe>',
        '<iframe width="0" height="0" style="border: 0" srcdoc="{}"></iframe>',
        "<dialog>{}</dialog>",
        "<template>{}</template>",
        "<canvas>{}</canvas>",
        '<iframe style="display: none" srcdoc="{}"></iframe>',
        "<div>{}</div><script>last().attachShadow({{mode: 'open'}})</script>",
        "<div>{}</div><script>last().hidden = true</script>",
    ],
)
def test_text_that_is_not_rendered_is_in_no_request(read, hiding):
    hidden = hiding.format("unseen <p>unseen</p>")
    # In a context, in the name of what is merely clickable, and in an editable value.
    request = read(f"""<script>last = () => document.currentScript.previousElementSibling</script>
      <div>seen {hidden} <input><input></div>
      <div style="cursor: pointer">row {hidden}</div><div contenteditable>text {hidden}</div>""")
    assert "unseen" not in json.dumps(request)
    assert all(word in json.dumps(request) for word in ("seen", "row", "text"))


def test_accessible_names_and_what_is_below_the_fold_are_read(read):
    request = read("""<p hidden id="name">Close</p><button aria-labelledby="name"></button>
      <button style="font-size: 0">Menu</button>
      <input type="radio" id="r" style="opacity: 0"><label for="r">Yes</label>
      <style>b::after { content: " now" }</style>
      <a href="#" style="display: block; margin-top: 9000px; text-transform: uppercase">
      Buy<b></b></a>""")
    assert [name for _, name in listed(request)] == ["Close", "Menu", "Yes", "BUY NOW"]


def test_what_a_disabled_field_holds_is_content(read):
    request = read("""<fieldset disabled><input aria-label="Email" value="a@b.test">
      <input type="checkbox" aria-label="Gift" checked><input type="password" value="hunter2">""")
    content = ["textbox: Email a@b.test", "checkbox: Gift checked", f"textbox: {'•' * 8}"]
    assert (listed(request), request["state"]["page"]["content"]) == ([], content)


def test_an_open_modal_dialog_hides_the_rest(read):
    request = read("""<button>Behind</button><p>text behind</p>
      <dialog id="d"><button>OK</button></dialog><script>d.showModal()</script>""")
    assert (listed(request), request["state"]["page"]["content"]) == ([("button", "OK")], [])


def test_listeners_and_the_pointer_cursor_make_things_clickable(read):
    request = read("""<div id="a">Listens</div><div id="b">Pressed</div><div id="c">React</div>
      <div style="cursor: pointer"><span>Pointer</span></div><div>Plain</div>
      <ul id="list"><li><button><span id="in">Inside</span></button></li></ul>
      <div id="row">Row <i id="bin" class="fa fa-trash-can" style="padding: 5px"></i></div>
      <input type="checkbox" id="box" hidden><label for="box">Styled box</label>
      <button disabled><b style="cursor: pointer">Off</b></button>
      <script>
        for (const target of [document.body, a, list, row, bin, document.getElementById("in")])
          target.addEventListener("click", () => {});
        b.addEventListener("mousedown", () => {});
        c.__reactProps$x = {onClick() {}};
      </script>""")
    assert listed(request) == [
        *(("generic", name) for name in ("Listens", "Pressed", "React", "Pointer")),
        ("button", "Inside"),
        *(("generic", name) for name in ("Row", "trash can", "Styled box")),
    ]


def test_an_unnamed_icon_is_named_by_its_class_or_id(read):
    request = read("""<button class="btn btn-primary mt-2"><i class="bi bi-search"></i></button>
      <button class="css-1x9fk2" id="closeDialog"></button><button class="btn"></button>
      <input class="form-control" id="city">""")
    assert [name for _, name in listed(request)] == ["search", "close dialog", "", ""]


def test_what_cannot_be_typed_into_or_selected_from_is_clicked(read):
    questions = read("""<input readonly aria-label="Date"><div role="combobox">City</div>
      <select multiple aria-label="Days"><option>Monday</select>""")["questions"]
    assert list(questions["click_target"]["criteria"]) == ["1", "2"]
    assert questions["select_target"]["criteria"] == {"3": '[3] listbox "Days"'}


@pytest.mark.parametrize("which", range(3), ids=["same origin", "other port", "other process"])
def test_frames_are_read_in_place_with_their_listeners(read, origins, which):
    PAGES["/inner"] = """<label for="x">Inner</label><input id="x"><div id="tap">Tap</div>
      <iframe srcdoc="<button>Deep</button>"></iframe>
      <script>tap.addEventListener("click", () => (x.value = "tapped"))</script>"""
    request = read(f"""<label for="x">Outer</label><input id="x">
      <iframe src="{origins[which]}/inner" height="400"></iframe><button>After</button>""")
    assert [name for _, name in listed(request)] == ["Outer", "Inner", "Tap", "Deep", "After"]
    request.element(3).handle().click()
    assert read()["state"]["elements"][1]["value"] == "tapped"


def test_open_shadow_roots_are_read_as_they_are_drawn(read):
    request = read("""<x-field><b slot="label">First</b></x-field><x-field></x-field>
      <script>
        for (const host of document.querySelectorAll("x-field")) {
          const root = host.attachShadow({mode: "open"});
          root.innerHTML = `<label for="f"><slot name="label">Fallback</slot></label>
            <input id="f"><span>Clear</span>`;
          root.querySelector("span").addEventListener("click", () => {});
        }
      </script>""")
    assert [name for _, name in listed(request)] == ["First", "Clear", "Fallback", "Clear"]
    request.element(3).handle().fill("typed")
    assert [e.get("value") for e in read()["state"]["elements"]] == [None, None, "typed", None]


def test_an_index_stays_on_its_element_when_the_page_moves(read, tab):
    request = read("<div><button id=a>Same</button><button id=b>Same</button></div>")
    tab.evaluate("a.before(b, a.cloneNode(true))")
    assert request.element("2").handle().evaluate("element => element === b")
    assert request.element("2").selector is None
    tab.evaluate("b.remove()")
    with pytest.raises(BenchError, match="no longer on the page"):
        request.element("2").handle()
    read("<button>Same</button>")
    with pytest.raises(BenchError, match="no longer on the page"):
        request.element("1").handle()


def test_a_password_is_never_read(read, tab):
    read("""<input id="p" type="password" aria-label="Password"
        oninput="this.setAttribute('value', value)">
      <input id="c" autocomplete="one-time-code"><button aria-labelledby="p"></button>
      <input id="twin">""")
    tab.fill("#p", "hunter2")
    tab.fill("#twin", "hunter2")
    tab.fill("#c", "hunter234")
    before = read()
    tab.evaluate("p.type = 'text'")
    for request in (before, read()):
        assert "hunter2" not in json.dumps(request) + str(request.element(1).node.attrib)
        assert request["state"]["elements"][0]["value"] == "•" * 8


def test_a_secret_is_offered_by_name_and_masked_wherever_it_turns_up(read, tab):
    secret = "Open Sésame&42"
    read(f"""<title>{secret}</title><input value="{secret}"><p>{"x" * 110} {secret}</p>
      <p style="text-transform: uppercase">{secret}</p><p><b>Open</b> Sésame&42!</p>
      <script>history.pushState(0, "", "?" + new URLSearchParams({{key: "{secret}"}}))</script>""")
    inputs = {"city": "Oslo", "key": secret}
    request = read(inputs=inputs, secrets="key", recent_actions=[f"typed {secret}"])
    assert "open" not in json.dumps(request).lower()
    assert request["state"]["page"]["url"].endswith("?key=[secret]")
    offered = request["questions"]["value_1"]["criteria"]
    assert offered == {"city": "Oslo", "key": "the private Variable key"}


def test_a_live_page_can_be_labelled(read):
    record = read("<button>No</button><button id='yes'>Yes</button>", target="#yes")
    assert record["questions"]["click_target"]["label"] == "2"
    assert record["_meta"]["website"] == "127.0.0.1"


def test_too_many_controls_are_warned_of_and_kept(read):
    with pytest.warns(BenchWarning, match="300 options"):
        assert len(listed(read("<button>x</button>" * 300))) == 300


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (
            "let e = document.body; for (let n = 0; n < 600; n++) e = e.appendChild(new Image())",
            "512",
        ),
        ("JSON.stringify = () => 'nonsense'", "replaced"),
    ],
)
def test_an_unreadable_page_is_refused_with_its_cause(read, script, cause):
    with pytest.raises(BenchError, match=cause):
        read(f"<body><script>{script}</script>")


def test_old_libraries_and_fields_named_like_properties_do_not_disturb_it(read):
    request = read("""<form><input name="attributes"><input name="childNodes">
      <input name="localName"></form><script>Array.prototype.toJSON = () => "twice"</script>""")
    assert len(listed(request)) == 3


def test_an_async_page_is_awaited():
    async def use():
        from playwright.async_api import async_playwright

        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = await browser.new_page(offline=True)
            await page.set_content("<button onclick='this.textContent = 1'>0</button>")
            handle = await (await nev_bench.step("Count", page=page)).element(1).handle()
            await handle.click()
            return listed(await nev_bench.step("Count", page=page))

    with ThreadPoolExecutor() as pool:
        assert pool.submit(asyncio.run, use()).result() == [("button", "1")]
