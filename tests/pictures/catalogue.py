"""Every picture in docs/images. A maker takes an empty folder, and returns its pictures."""

from functools import partial

from pictures import programs, viewers

_FIGURES = {"two_stream": ["two_stream-panels.jpg"]}  # That an example saves beside its picture.
MAKERS = {
    **{
        partial(programs.example, path): [f"{path.stem}.jpg", *_FIGURES.get(path.stem, ())]
        for path in sorted(programs.EXAMPLES.glob("[!_]*.py"))
    },
    programs.tutorial: ["tutorial-figure.jpg", "tutorial-density.jpg", "tutorial-steered.jpg"],
    programs.demo: ["demo.jpg"],
    programs.compiled_examples: ["lorenz.jpg", "vortices.jpg"],
    programs.merged_ranks: ["mpi-galaxy.jpg"],
    programs.files: ["files.png"],
    viewers.window: ["window.png"],
    viewers.pages: ["web.jpg"],
    viewers.notebook: ["jupyter.jpg"],
}
