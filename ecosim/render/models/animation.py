"""Poses skeletons, and bakes every clip into the rows of a vertex texture."""

import cmath
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import acos, cos, degrees, pi, radians, sin, sqrt

import numpy as np
from numpy.typing import NDArray

from ecosim.render.models.meshes import BONES, Floats, Part, Point, unit

KEYFRAMES = 16
POUNCE_SECONDS, POUNCE_LANDS = 0.7, 0.6  # and the share of it at which the forefeet come down
_SIDES = ("left", "right")
_PARENTS = {"head": "neck", "jaw": "head", "ear": "head", "front_low": "front", "hind_low": "hind"}


@dataclass(frozen=True)
class Gait:
    """How legs carry a body. Lengths are shares of a foreleg's, and times are shares of a stride."""

    duty: float  # the time for which a foot is on the ground
    reach: float  # how far it is ahead when it lands, and behind when it leaves
    landings: tuple[float, float, float, float]  # of the left and right front foot, then of the hind feet
    clearance: float  # the height to which a foot is lifted


# Feet land and leave on keyframes, so that they also stand still between two of them.
_TROT = Gait(6 / 16, 0.42, (0, 8 / 16, 7 / 16, 15 / 16), 0.2)
_GALLOP = Gait(4 / 16, 0.55, (7 / 16, 9 / 16, 0, 2 / 16), 0.36)
_HOP = Gait(4 / 16, 0.55, (9 / 16, 10 / 16, 0, 0), 0.2)
_BOUND = Gait(2 / 16, 0.62, (9 / 16, 10 / 16, 0, 0), 0.3)


@dataclass(frozen=True)
class Rig:
    """Where a model bends, and how it moves."""

    pivots: Mapping[str, Point]  # on the left side
    flank: float  # the height of the body's pivot when it lies on its side
    stride_seconds: float = 0.6  # where the distance that it has walked is not known
    stoop: tuple[float, float, float] = (5, 70, -15)  # degrees of body, neck and head, to reach the ground
    hops: bool = False
    flies: bool = False

    def clip_seconds(self) -> list[float]:
        """How long each of `CLIPS` lasts."""
        return [3.2, self.stride_seconds, 0.7 * self.stride_seconds, 1.2, 0.8, 0.65, 0.11, POUNCE_SECONDS]

    @property
    def leg(self) -> float:
        """The length of a foreleg in metres."""
        return self.pivots["front"][2]

    def gait(self, clip: str) -> Gait:
        """Of "walk" or "run"."""
        return ((_HOP, _BOUND) if self.hops else (_TROT, _GALLOP))[clip == "run"]

    def stride_metres(self, clip: str) -> float:
        """The distance in one cycle of "walk" or "run" at which its feet do not slide."""
        return 2 * self.gait(clip).reach * self.leg / self.gait(clip).duty


@dataclass
class Pose:
    """Degrees of pitch (nose down, foot back), yaw and roll for each bone, and a shift in metres."""

    turns: dict[str, Point] = field(default_factory=dict)
    forward: float = 0
    lift: float = 0
    grounded: bool = True  # whether `lift` counts from where its feet touch the ground
    treads: bool = False  # whether its feet are placed on the ground, which flattens them

    def turn(self, bone: str, pitch: float = 0, yaw: float = 0, roll: float = 0) -> "Pose":
        """Set one bone or, for a limb with no side named, both as mirror images."""
        if bone in BONES:
            self.turns[bone] = (pitch, yaw, roll)
        else:
            self.turns |= {f"{bone}.left": (pitch, yaw, roll), f"{bone}.right": (pitch, -yaw, -roll)}
        return self

    def plant(self, rig: Rig, limb: str, side: str, foot: complex) -> None:
        """Bend a leg so that its foot is at x + iz, or above that if it is too short."""
        middle, hip, knee, toe = (
            _side_view(rig, joint) for joint in ("body", limb, f"{limb}_low", f"{limb}_foot")
        )
        rock = self.turns["body"][0]
        moved_hip = middle + (hip - middle) * cmath.rect(1, -radians(rock)) + 1j * self.lift
        way = foot - moved_hip
        upper, lower = abs(knee - hip), abs(toe - knee)
        if abs(way) > upper + lower:
            way = complex(way.real, -sqrt(max(0, (upper + lower) ** 2 - way.real**2)))
        bend = acos(min(1, (upper**2 + abs(way) ** 2 - lower**2) / (2 * upper * abs(way))))
        thigh = cmath.rect(upper, cmath.phase(way) + (bend if limb == "front" else -bend))
        least = knee.imag + 0.6 * foot.imag - moved_hip.imag
        if rig.hops and limb == "hind" and foot.imag > 0 and thigh.imag < least:  # or the heel would drag
            thigh = complex(-sqrt(max(0, upper**2 - least**2)), least)
        swing, fold = (
            degrees(cmath.phase(turn)) for turn in ((knee - hip) / thigh, (toe - knee) / (way - thigh))
        )
        self.turn(f"{limb}.{side}", swing - rock).turn(f"{limb}_low.{side}", fold - swing)

    def tread(self, rig: Rig, gait: Gait, phase: float) -> "Pose":
        """Move each foot back along the ground at an even pace, and forward through the air."""
        self.grounded, self.treads = False, True
        legs = [(limb, side) for limb in ("front", "hind") for side in _SIDES]
        for (limb, side), landing in zip(legs, gait.landings, strict=True):
            since = (phase - landing) % 1
            foot = complex(gait.reach * rig.leg * (1 - 2 * since / gait.duty))
            if since > gait.duty:
                swung = pi * (since - gait.duty) / (1 - gait.duty)
                ahead = -gait.reach * (cos(swung) + 0.5 * sin(2 * swung))
                if rig.hops and limb == "hind":  # the long feet trail
                    ahead -= 0.35 * (1 + cos(swung)) * sin(swung) ** 0.5
                foot = rig.leg * complex(ahead, gait.clearance * sin(swung) ** 0.6) + 1j * max(0, self.lift)
            self.plant(
                rig, limb, side, foot + (_side_view(rig, limb) + _side_view(rig, f"{limb}_foot")).real / 2
            )
        return self


def _side_view(rig: Rig, joint: str) -> complex:
    return complex(rig.pivots[joint][0], rig.pivots[joint][2])


def _wave(phase: float) -> float:
    return sin(2 * pi * phase)


def _idle(rig: Rig, phase: float) -> Pose:
    pose = Pose().turn("neck", 2 * _wave(2 * phase), 9 * _wave(phase)).turn("head", 0, 12 * _wave(phase))
    return pose.turn("tail", 0, 12 * _wave(2 * phase)).turn("ear", -12 * max(0, _wave(2 * phase)) ** 4)


def _gallop(rig: Rig, phase: float, clip: str) -> Pose:
    """A gallop or a hop: the forelegs reach out as the hind legs push off."""
    vigour = 1 if clip == "run" else 0.55
    if rig.hops:
        pushed = rig.gait(clip).duty - 1 / KEYFRAMES
        lift = 0.75 * vigour * sin(pi * min(1, max(0, phase - pushed) / (9 / 16 - pushed))) - 0.1
        lift += 0.16 * sin(pi * max(0, phase - 0.62) / 0.38)
    else:
        lift = 0.04 * _wave(phase + 0.35) - 0.09
    rock = (14 if rig.hops else 6) * vigour * -_wave(phase + 0.1)
    pose = Pose(lift=lift * rig.leg).turn("body", rock).turn("neck", 16 * vigour - rock)
    pose.turn("head", -14 * vigour).turn("tail", 38 * vigour + 9 * _wave(phase))
    return pose.turn("ear", vigour * (-32 + 8 * _wave(phase))).tread(rig, rig.gait(clip), phase)


def _crawl(phase: float) -> Pose:
    """An insect's legs have no knees, and swing to the side."""
    pose, swing = Pose().turn("tail", 0, 9 * _wave(phase)), 22 * _wave(phase)
    for side in _SIDES:
        pose.turn(f"front.{side}", 0, swing).turn(f"hind.{side}", 0, -swing)
    return pose


def _walk(rig: Rig, phase: float) -> Pose:
    if rig.flies:
        return _crawl(phase)
    if rig.hops:
        return _gallop(rig, phase, "walk")
    pose = Pose(lift=rig.leg * (0.01 * _wave(2 * phase + 0.4) - 0.04)).turn("body")
    pose.turn("neck", 5 + 2.5 * _wave(2 * phase)).turn("tail", 10, 9 * _wave(phase))
    return pose.tread(rig, rig.gait("walk"), phase)


def _run(rig: Rig, phase: float) -> Pose:
    return _crawl(phase) if rig.flies else _gallop(rig, phase, "run").turn("jaw", 14)


def _eat(rig: Rig, phase: float) -> Pose:
    body, neck, head = rig.stoop
    pose = Pose().turn("body", body).turn("neck", neck + 2 * _wave(phase)).turn("hind", -body)
    pose.turn("front", -3.5 * body).turn("front_low", 4 * body).turn("tail", 0, 12 * _wave(phase))
    return pose.turn("head", head + 4 * _wave(2 * phase)).turn("jaw", 7 + 7 * _wave(3 * phase))


def _attack(rig: Rig, phase: float) -> Pose:
    """Braced, with its head down, it tugs at its prey."""
    tug = _wave(phase)
    pose = Pose(forward=0.03 * rig.leg * (tug - 1)).turn("body", 9).turn("front", -34 + 2 * tug)
    pose.turn("front_low", 10).turn("hind", -9 + 2 * tug).turn("neck", 0.7 * rig.stoop[1] + 5 * tug)
    pose.turn("head", -20, 14 * _wave(2 * phase)).turn("ear", -30)
    return pose.turn("jaw", 14 + 8 * tug).turn("tail", 35, 10 * tug)


def _pounce(rig: Rig, phase: float) -> Pose:
    """One leap, with the forelegs out and the jaws wide."""

    def through(*values: float) -> float:
        return float(np.interp(phase, (0, 0.15, 0.38, POUNCE_LANDS, 0.75, 1), values))

    pose = Pose(lift=0.3 * rig.leg * sin(pi * min(1, max(0, phase - 0.15) / (POUNCE_LANDS - 0.15))))
    pose.turn("body", through(0, -20, -12, 12, 12, 9)).turn("neck", through(14, 26, 22, 14, 30, 40))
    pose.turn("front", through(0, -30, -66, -48, -38, -34)).turn("front_low", through(50, 80, 20, 0, 16, 10))
    pose.turn("hind", through(-24, 44, 62, 10, -20, -9)).turn("hind_low", through(-10, 0, 20, 20, -12, 0))
    pose.turn("jaw", through(14, 24, 36, 30, 8, 14)).turn("tail", through(38, 30, 50, 60, 45, 35))
    return pose.turn("head", -18).turn("ear", -32)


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
    "pounce": _pounce,
}


def _rotations(angles: Floats) -> Floats:
    """Matrices for (..., 3) angles: yaw first, then pitch, then roll."""
    result = np.broadcast_to(np.eye(3), (*angles.shape, 3))
    for angle, (a, b) in ((1, (0, 1)), (0, (2, 0)), (2, (1, 2))):
        turned = np.radians(angles[..., angle])
        turn = np.broadcast_to(np.eye(3), result.shape).copy()
        turn[..., a, a] = turn[..., b, b] = np.cos(turned)
        turn[..., b, a], turn[..., a, b] = np.sin(turned), -np.sin(turned)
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
        if pose.treads:
            np.maximum(posed[:, 2], 0, out=posed[:, 2])
    packed = np.rint((normals + 1) * 127) @ (1, 1 << 8, 1 << 16)
    return np.concatenate([points, packed[..., None]], axis=-1).astype(np.float32)
