"""Poses skeletons, and bakes every clip into the rows of a vertex texture."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import cos, pi, sin

import numpy as np
from numpy.typing import NDArray

from ecosim.render.models.meshes import BONES, Floats, Part, Point, unit

KEYFRAMES = 16
_SIDES = ("left", "right")
_PARENTS = {"head": "neck", "jaw": "head", "ear": "head", "front_low": "front", "hind_low": "hind"}


@dataclass(frozen=True)
class Rig:
    """Where a model bends, and how it moves."""

    pivots: Mapping[str, Point]  # on the left side
    flank: float  # the height of the body's pivot when it lies on its side
    stride_seconds: float = 0.6
    stoop: tuple[float, float, float] = (5, 70, -15)  # degrees of body, neck and head, to reach the ground
    hops: bool = False
    flies: bool = False

    def clip_seconds(self) -> list[float]:
        """How long each of `CLIPS` lasts."""
        return [3.2, self.stride_seconds, 0.7 * self.stride_seconds, 1.2, 0.8, 0.9, 0.11]


@dataclass
class Pose:
    """Degrees of pitch (nose down, foot back), yaw and roll for each bone, and a shift in metres."""

    turns: dict[str, Point] = field(default_factory=dict)
    forward: float = 0
    lift: float = 0
    grounded: bool = True  # whether `lift` counts from where its feet touch the ground

    def turn(self, bone: str, pitch: float = 0, yaw: float = 0, roll: float = 0) -> "Pose":
        """Set one bone or, for a limb with no side named, both as mirror images."""
        if bone in BONES:
            self.turns[bone] = (pitch, yaw, roll)
        else:
            self.turns |= {f"{bone}.left": (pitch, yaw, roll), f"{bone}.right": (pitch, -yaw, -roll)}
        return self

    def step(self, limb: str, side: str, phase: float, swing: float, fold: float, bias: float = 0) -> None:
        """Swing a leg back along the ground, then fold it and bring it forward."""
        raised = max(0.0, -cos(2 * pi * phase))
        self.turn(f"{limb}.{side}", bias + swing * _wave(phase) - 0.35 * fold * raised * (limb == "front"))
        self.turn(f"{limb}_low.{side}", fold * raised * (1 if limb == "front" else 0.6))


def _wave(phase: float) -> float:
    return sin(2 * pi * phase)


def _idle(rig: Rig, phase: float) -> Pose:
    pose = Pose().turn("neck", 2 * _wave(2 * phase), 9 * _wave(phase)).turn("head", 0, 12 * _wave(phase))
    return pose.turn("tail", 0, 12 * _wave(2 * phase)).turn("ear", -12 * max(0, _wave(2 * phase)) ** 4)


def _gallop(rig: Rig, phase: float, vigour: float) -> Pose:
    """A gallop or a hop: the forelegs reach out as the hind legs push off."""
    height = rig.pivots["body"][2]
    pose = Pose(lift=height * vigour * (0.7 if rig.hops else 0.16) * max(0, _wave(phase + 0.04)))
    rock = (14 if rig.hops else 7) * vigour * -_wave(phase + 0.25)
    for side, lag in zip(_SIDES, (0, 0.02 if rig.hops else 0.12), strict=True):
        pose.step("front", side, phase + 0.5 + lag, 44 * vigour, 75 * vigour, bias=-14 * vigour)
        pose.step("hind", side, phase + lag, 38 * vigour, 55 * vigour, bias=10 * vigour)
        if rig.hops:
            pose.turn(f"hind.{side}", vigour * (22 + 42 * _wave(phase)))
            pose.turn(f"hind_low.{side}", vigour * 55 * max(0, _wave(phase)))
    pose.turn("body", rock).turn("neck", 16 * vigour - rock).turn("head", -14 * vigour)
    return pose.turn("tail", 38 * vigour + 9 * _wave(phase)).turn("ear", vigour * (-32 + 8 * _wave(phase)))


def _walk(rig: Rig, phase: float) -> Pose:
    if rig.hops:
        return _gallop(rig, phase, 0.55)
    pose = Pose().turn("neck", 5 + 2.5 * _wave(2 * phase)).turn("tail", 10, 9 * _wave(phase))
    for side, lag in zip(_SIDES, (0, 0.5), strict=True):
        pose.step("front", side, phase + lag, 24, 50)
        pose.step("hind", side, phase + lag + 0.42, 21, 42)
    return pose


def _run(rig: Rig, phase: float) -> Pose:
    return _gallop(rig, phase, 1).turn("jaw", 14)


def _eat(rig: Rig, phase: float) -> Pose:
    body, neck, head = rig.stoop
    pose = Pose().turn("body", body).turn("neck", neck + 2 * _wave(phase)).turn("hind", -body)
    pose.turn("front", -3.5 * body).turn("front_low", 4 * body).turn("tail", 0, 12 * _wave(phase))
    return pose.turn("head", head + 4 * _wave(2 * phase)).turn("jaw", 7 + 7 * _wave(3 * phase))


def _attack(rig: Rig, phase: float) -> Pose:
    rear, bite = max(0, _wave(phase)), max(0, -_wave(phase))
    pose = Pose(forward=0.3 * rig.pivots["body"][2] * bite).turn("body", 7 * bite - 24 * rear)
    pose.turn("hind", 20 * rear).turn("front", -48 * rear - 26 * bite).turn(
        "front_low", 55 * rear + 20 * bite
    )
    pose.turn("neck", 14 + 28 * bite).turn("head", -14, 16 * bite * _wave(2 * phase)).turn("ear", -30)
    return pose.turn("jaw", 8 + 26 * rear).turn("tail", 35)


def _die(rig: Rig, phase: float) -> Pose:
    done = min(1.0, phase * KEYFRAMES / (KEYFRAMES - 1))
    fallen, buckle = done * done * (3 - 2 * done), sin(pi * done)
    pose = Pose(lift=(rig.flank - rig.pivots["body"][2]) * fallen, grounded=False)
    pose.turn("body", 0, 0, 88 * fallen).turn("neck", 25 * fallen, -8 * fallen).turn("jaw", 10 * fallen)
    pose.turn("front", -25 * buckle - 12 * fallen).turn("front_low", 60 * buckle + 30 * fallen)
    return (
        pose.turn("hind", -20 * buckle + 12 * fallen).turn("hind_low", 30 * buckle).turn("ear", -35 * fallen)
    )


def _fly(rig: Rig, phase: float) -> Pose:
    if not rig.flies:
        return _run(rig, phase)
    pose = Pose(grounded=False).turn("body", -8).turn("tail", -8).turn("front", 25).turn("hind", 30)
    return pose.turn("wing", 12 * _wave(phase + 0.25), -38 + 10 * _wave(phase), 18 + 42 * _wave(phase))


# In the order of es_clip.
CLIPS: dict[str, Callable[[Rig, float], Pose]] = {
    "idle": _idle,
    "walk": _walk,
    "run": _run,
    "eat": _eat,
    "attack": _attack,
    "die": _die,
    "fly": _fly,
}


def _rotations(degrees: Floats) -> Floats:
    """Matrices for (..., 3) angles: yaw first, then pitch, then roll."""
    result = np.broadcast_to(np.eye(3), (*degrees.shape, 3))
    for angle, (a, b) in ((1, (0, 1)), (0, (2, 0)), (2, (1, 2))):
        radians = np.radians(degrees[..., angle])
        turn = np.broadcast_to(np.eye(3), result.shape).copy()
        turn[..., a, a] = turn[..., b, b] = np.cos(radians)
        turn[..., b, a], turn[..., a, b] = np.sin(radians), -np.sin(radians)
        result = turn @ result
    return result


def _bone_matrices(rig: Rig, poses: list[Pose]) -> Floats:
    """(pose, bone, 3, 4): from the model at rest to the posed one."""
    turns = _rotations(
        np.array([[pose.turns.get(bone, (0, 0, 0)) for bone in BONES] for pose in poses], float)
    )
    matrices = np.tile(np.eye(4), (len(poses), len(BONES), 1, 1))
    for index, bone in enumerate(BONES):
        limb, _, side = bone.partition(".")
        pivot = np.array(rig.pivots.get(limb, (0, 0, 0))) * (1, -1 if side == "right" else 1, 1)
        matrices[:, index, :3, :3] = turns[:, index]
        matrices[:, index, :3, 3] = pivot - turns[:, index] @ pivot
        if bone != "body":
            parent = _PARENTS.get(limb, "body")
            parent = parent if parent in BONES else f"{parent}.{side}"
            matrices[:, index] = matrices[:, BONES.index(parent)] @ matrices[:, index]
    return matrices[:, :, :3]


def bake(rig: Rig, mesh: Part) -> NDArray[np.float32]:
    """(clip × keyframe, vertex, 4): a position, and a normal as the three bytes of a whole number."""
    poses = [clip(rig, keyframe / KEYFRAMES) for clip in CLIPS.values() for keyframe in range(KEYFRAMES)]
    bones = _bone_matrices(rig, poses).reshape(len(poses), len(BONES), 12)
    skin = (mesh.weights @ bones).reshape(len(poses), -1, 3, 4)
    points = np.einsum("pvij,vj->pvi", skin[..., :3], mesh.points) + skin[..., 3]
    normals = unit(np.einsum("pvij,vj->pvi", skin[..., :3], mesh.normals))
    legs = mesh.weights[:, [bone.startswith(("front", "hind")) for bone in BONES]].any(axis=1)
    for posed, pose in zip(points, poses, strict=True):
        posed += (pose.forward, 0, pose.lift - (posed[legs, 2].min() if pose.grounded else 0))
    packed = np.rint((normals + 1) * 127) @ (1, 1 << 8, 1 << 16)
    return np.concatenate([points, packed[..., None]], axis=-1).astype(np.float32)
