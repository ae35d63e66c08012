"""One page's connection to the server, which makes it one person there."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from .._errors import Disconnected, Error
from .input_queue import Input

T = TypeVar("T")
Scene = Any  # It makes widgets, so it cannot be imported here.
Reply = tuple[str, Any]  # the type of an input and its result, or "refusal" and why

QUICK = {"format": "jpeg", "overlay": "hud", "quality": 70, "draft": True}
SHARP = {"format": "jpeg", "overlay": "hud", "quality": 95, "supersample": 2, "draft": True}
SAVED = {"format": "png", "overlay": "figure", "supersample": 2}


@dataclass(frozen=True)
class Picture:
    data: bytes
    frame: int


def _nudge(scene: Scene) -> None:
    with suppress(Error):
        scene.sync()


class ServerConnection:
    """A scene's calls block. One thread keeps them in order, closing included."""

    inspects = True  # whether the person can restyle, mark and select

    def __init__(
        self,
        address: str,
        connect: Callable[[], Scene],
        hear: Callable[[str, dict[str, Any]], None],
    ) -> None:
        """`hear` gets the `changed` and `panel` events, on the running loop."""
        self.address, self._connect, self._hear = address, connect, hear
        self._loop = asyncio.get_running_loop()
        self._thread = ThreadPoolExecutor(1, "spritecast-web")
        self._scene: Scene | None = None
        self._hurrying: asyncio.Future[None] | None = None

    @property
    def connected(self) -> bool:
        return bool(self._scene and self._scene.connected)

    async def join(self) -> None:
        await self._in_thread(self._join)

    async def draw(self, args: dict[str, Any]) -> Picture:
        shot = await self._ask("screenshot", **args)
        return Picture(shot["data"], shot["frame"])

    async def act(self, inputs: list[Input]) -> list[Reply]:
        return await self._in_thread(partial(self._act, inputs))

    def hurry(self) -> None:
        """Any further call makes the server cut a slow draft short, so make one beside it."""
        if self._scene and (self._hurrying is None or self._hurrying.done()):
            self._hurrying = self._loop.run_in_executor(None, _nudge, self._scene)

    def close(self) -> None:
        self._thread.submit(self._leave)
        self._thread.shutdown(wait=False)

    async def _ask(self, method: str, **args: Any) -> Any:
        return await self._in_thread(partial(self._call, method, **args))

    async def _in_thread(self, work: Callable[[], T]) -> T:
        return await self._loop.run_in_executor(self._thread, work)

    # The rest runs in the thread.

    def _call(self, method: str, **args: Any) -> Any:
        assert self._scene
        return self._scene.call(method, **args)

    def _join(self) -> None:
        self._leave()
        self._scene = self._connect()
        self._call("input", type="join", _on=self.inspects)
        self._call("input", type="seen", frame=0)
        timeline = self._call("panel")["timeline"]
        if timeline and timeline["steps"] and timeline["step"] is None:
            self._call("input", type="seek", step=0)  # A recording is empty until its first step.
        for name in ("changed", "panel"):
            self._scene.on(name, partial(self._pass_on, name))

    def _pass_on(self, name: str, event: dict[str, Any]) -> None:
        """On the scene's event thread, which may outlive the loop."""
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._hear, name, event)

    def _act(self, inputs: list[Input]) -> list[Reply]:
        replies = []
        for args in inputs:
            try:
                if (result := self._call("input", **args)) is not None:
                    replies.append((args["type"], result))
            except Disconnected:
                raise
            # The last three are of what MessagePack cannot spell.
            except (Error, OverflowError, TypeError, ValueError) as error:
                replies.append(("refusal", str(error)))
        return replies

    def _leave(self) -> None:
        scene, self._scene = self._scene, None
        if scene:
            with suppress(Error):
                scene.close()
