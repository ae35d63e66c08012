"""The page's main jobs in a notebook's widget."""

import base64
import queue
from contextlib import closing

import spritecast as sc
from page.parts import (
    button,
    do_the_main_jobs,
)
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
