"""Pictures and videos, drawn through EGL with no display. Importing this loads neither EGL nor a codec."""

from ecosim.render.camera import Camera
from ecosim.render.device import Stats, devices
from ecosim.render.pictures import save_picture
from ecosim.render.renderer import Renderer
from ecosim.render.snapshot import Snapshot
from ecosim.render.style import Style
from ecosim.render.video import save_images, save_video

__all__ = [
    "Camera",
    "Renderer",
    "Snapshot",
    "Stats",
    "Style",
    "devices",
    "save_images",
    "save_picture",
    "save_video",
]
