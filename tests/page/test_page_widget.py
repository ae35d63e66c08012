"""The page's main jobs in a notebook's widget."""

import base64
import queue
from contextlib import closing

import spritecast as sc
from page.parts import RIGHT, button, field, section, spot, type_in
from support.scenes import eventually

# As much of a notebook as the widget's script uses.
NOTEBOOK = """async ([source, state]) => {
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const model = { get: (key) => state[key], send: (message) => toKernel(message) };
  model.on = (_, hear) => (window.hear = hear);
  document.body.style.margin = 0;
  (await import(url)).default.render({ model, el: document.body });
}"""
DELIVER = """([message, data]) =>
  hear(message, data.map((text) => Uint8Array.from(atob(text), (c) => c.charCodeAt(0))))"""


def do_the_main_jobs(page, controls, wire, until):
    """`controls` is the page's frame. `until` waits for a condition."""
    sprites, data = {"position": [[0.5, 0.25], [1.5, 0.25]]}, {"heat": [1.5, 2.5]}
    style = {"shape": "square", "size": 0.2, "color": [1, 0, 0]}
    wire.call("view", hud=True)
    wire.call("create", id="a", sprites=sprites, data=data, style=style)
    for color in [1, 0, 0], [0, 0, 1]:
        wire.call("update", id="a", style={"color": color})
        wire.call("step")
    until(button(controls, "Live").is_visible)
    page.mouse.click(*spot(controls, RIGHT))
    until(lambda: "heat2.5" in controls.locator("#marks").text_content())
    button(controls, "Clear").click()
    button(controls, "Step back").click()
    until(lambda: button(controls, "Live").get_attribute("aria-pressed") == "false")
    button(controls, "Live").click()
    section(controls, "Look")
    until(field(controls, "Filter").is_visible)
    field(controls, "Filter").select_option("heat")
    until(field(controls, "heat, from").is_visible)
    type_in(controls, "heat, from", 2)
    button(controls, "Save a picture").click()
    until(button(controls, "Copy as Python").is_enabled)
    button(controls, "Copy as Python").click()
    assert '"where": {"heat": {"min": 2}}' in field(controls, "The code").input_value()
    button(controls, "Close").click()
    wire.call("control", id="dt", type="slider")
    until(field(controls, "dt").is_visible)
    field(controls, "dt").press("End")
    until(lambda: wire.call("control", id="dt")["value"] == 1)
    page.mouse.click(*spot(controls, 0.5))
    page.mouse.wheel(0, -200)
    until(lambda: wire.call("camera")["rect"][2] < 2)


def test_the_widget(wire, server, open_page):
    sent = queue.Queue()
    with sc.connect(server.address) as scene, closing(scene.widget(size=(700, 357))) as widget:
        widget.send = lambda message, buffers=(): sent.put((message, buffers))
        page = open_page("about:blank")
        page.expose_function("toKernel", lambda message: widget._handle_custom_msg(message, []))
        page.evaluate(NOTEBOOK, [widget._esm, {"_page": widget._page, "_size": widget._size}])

        def until(condition):
            def holds():
                while not sent.empty():
                    message, buffers = sent.get()
                    page.evaluate(
                        DELIVER, [message, [base64.b64encode(b).decode() for b in buffers]]
                    )
                return condition()

            eventually(holds)

        frame = page.frame_locator("iframe")
        until(button(frame, "Fit the view").is_enabled)
        do_the_main_jobs(page, frame, wire, until)
