"""The C renderer: its lifetime, and what it has been sent."""

import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base import _native, arguments
from ecosim._base._native import check, lib
from ecosim._base.errors import RenderError, ScenarioError, StateError, brief
from ecosim.render import models
from ecosim.render.drapes import Drape
from ecosim.render.scene import Scene
from ecosim.render.textures import detail_texture


@dataclass(frozen=True)
class Stats:
    """What the last picture took."""

    draw_calls: int
    triangles: int
    tiles: int
    bands: tuple[int, int, int, int]  # rows of the tables in view, finest band first
    scenery: int  # trees, boulders, tufts and wildflowers
    chunks: tuple[int, int, int]  # of terrain in view, finest mesh first
    chunks_meshed: int  # for this picture
    terrain_bytes: int  # of all chunks that are kept: vertices and ground maps
    terrain_vertices: int
    terrain_vertex_bytes: int
    reused: bool  # whether the world was as in the picture before, so that only dots and trails were drawn


def devices() -> list[str]:
    """Describe each EGL device, index first. Without EGL, raise a RenderError that says what to install."""
    count, name = _native.new("int32_t *"), _native.new("char[]", 256)
    check(lib.es_render_device_count(count))
    found = []
    for index in range(count[0]):
        try:
            check(lib.es_render_device_name(index, name, len(name)))
            found.append(_native.text(name))
        except RenderError as error:
            found.append(f"{index}: unusable: {error}")
    return found


def _device_index(device: int | None) -> int:
    if device is not None:
        return arguments.whole("device", device, high=2**31 - 1)
    text = os.environ.get("ECOSIM_EGL_DEVICE", "").strip()
    if text and not (text.isdecimal() and len(text) < 10):
        raise ScenarioError(f"ECOSIM_EGL_DEVICE must be an index from `ecosim doctor`, not {brief(text)}")
    return int(text) if text else -1


def _model_fields(model: models.Model) -> dict[str, Any]:
    meshes = [
        {
            "vertex_count": len(mesh.vertices),
            "index_count": len(mesh.indices),
            "vertices": _native.pointer(mesh.vertices, "es_model_vertex"),
            "indices": _native.pointer(mesh.indices, "uint16_t"),
            "poses": _native.pointer(mesh.poses, "float"),
        }
        for mesh in model.meshes
    ]
    return {
        **vars(model.recipe),
        "meshes": meshes,
        "size": model.size,
        "keyframes": models.KEYFRAMES,
        "clip_seconds": model.rig.clip_seconds() if model.rig else [1] * len(models.CLIPS),
        "leans": model.rig is not None,
    }


def _destroy(handle: Any, lock: threading.Lock, process: int) -> None:
    """Waits for a picture in progress, since at exit a daemon thread may still be drawing one."""
    if process == os.getpid():  # in a forked child the lock may be held for ever
        with lock:
            _native.release(handle)


class Device:
    """An es_renderer. Threads take turns with it."""

    def __init__(
        self, width: int, height: int, device: int | None, tile_size: int, terrain_bytes: int
    ) -> None:
        options = {"width": width, "height": height, "tile_size": tile_size, "terrain_bytes": terrain_bytes}
        native = _native.struct("es_renderer_options", {**options, "device": _device_index(device)})
        self._handle = _native.create("es_renderer", lib.es_renderer_create, lib.es_renderer_destroy, native)
        self._lock, self._process = threading.Lock(), os.getpid()
        self.close = weakref.finalize(self, _destroy, self._handle, self._lock, self._process)
        self.name = _native.text(lib.es_renderer_device(self._handle))
        self._shape = (height, width)
        self._terrain: Any = None
        self._drapes: dict[int, Drape] = {}
        self._models: set[str] = set()
        texture = detail_texture()
        check(lib.es_renderer_set_texture(self._handle, len(texture), _native.pointer(texture, "uint8_t")))

    @contextmanager
    def _turn(self) -> Iterator[None]:
        if self._process != os.getpid():
            raise RenderError("a renderer cannot be used in a forked child; start workers with 'spawn'")
        with self._lock:
            if not self.close.alive:
                raise StateError("this renderer is closed")
            yield

    def _send(self, scene: Scene) -> None:
        if scene.terrain is not self._terrain:
            self._terrain = None
            check(lib.es_renderer_set_terrain(self._handle, scene.terrain.rasters))
            self._terrain = scene.terrain
        for slot, drape in enumerate(scene.drapes):
            if self._drapes.pop(slot, None) is not drape:
                check(
                    lib.es_renderer_set_drape(self._handle, slot, _native.struct("es_drape", drape.fields()))
                )
            self._drapes[slot] = drape
        for name in (scene.models() | set(models.SCENERY)) - self._models:
            model = _native.struct("es_render_model", _model_fields(models.build(name)))
            check(lib.es_renderer_set_model(self._handle, list(models.RECIPES).index(name), model))
            self._models.add(name)

    def draw(self, scene: Scene) -> NDArray[np.uint8]:
        """The colour picture."""
        image = np.empty((*self._shape, 4 if scene.native.look.transparent else 3), np.uint8)
        with self._turn():
            self._send(scene)
            check(lib.es_renderer_draw(self._handle, scene.native, _native.pointer(image, "uint8_t")))
        return image

    def draw_ids(self, scene: Scene) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """The id picture and the depth picture."""
        words = np.empty((*self._shape, 2), np.uint32)
        with self._turn():
            self._send(scene)
            check(lib.es_renderer_draw_ids(self._handle, scene.native, _native.pointer(words, "uint32_t")))
        return scene.ids_by_pick()[words[..., 0]], words[..., 1].copy().view(np.float32)

    def stats(self) -> Stats:
        """What the last picture took."""
        with self._turn():
            native = lib.es_renderer_stats(self._handle)
            values = {name: getattr(native, name) for name in Stats.__dataclass_fields__}
            values["bands"], values["chunks"] = tuple(native.bands), tuple(native.chunks)
            return Stats(**values)
