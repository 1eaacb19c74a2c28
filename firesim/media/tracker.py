"""Follows a part of the picture through a clip, with OpenCV.

Corners near that part are carried from frame to frame by pyramidal Lucas-Kanade, which gives a
rough pose. The frame is then warped onto a keyframe and registered to it, so that errors do not
add up. The first frame is the keyframe whenever enough of it shows.
"""

from contextlib import closing
from itertools import islice
from typing import Any, NamedTuple

import cv2
import numpy as np

from firesim.media.footage import Footage, Reel
from firesim.media.track import Box, Track

LONGEST_SIDE = 960  # pixels; a larger plate is shrunk. The lengths below are in the shrunk one
CELLS = 28  # along the longer side. Each gives one corner, so that busy things cannot outvote calm
KEPT, LEADING, FEWEST = 130, 50, 8  # corners: in a keyframe; for the rough pose; to go on with
WINDOW = 21  # the side of the patch around a corner
FAINTEST = 1.2  # levels of contrast in a patch, below which it is grain on a blank wall
WEAK = 1e-4  # the strength at which a corner counts half
ALIKE = 0.6  # the correlation at which two patches are the same thing
AGREEMENT, PER_SPEED = 1.0, 0.1  # pixels between a corner and the fit; more where motion blurs it
ENOUGH, BARELY = 0.35, 0.25  # shares of its corners, to keep a keyframe and to go on from a new one
NEAR = 0.1  # of the longer side: the distance at which a corner counts half
STIFFNESS = 0.02  # holds a fit back from shearing where its corners lie along one line


class Picture(NamedTuple):
    half: np.ndarray  # grey, at half the size
    detail: np.ndarray  # without what a change of exposure alters most
    usable: np.ndarray  # 0 near the holdout


class Keyframe(NamedTuple):
    picture: Picture
    pose: np.ndarray  # an affine 3x3 from the first frame to this one
    corners: np.ndarray  # the weightiest first
    weights: np.ndarray


class Fit(NamedTuple):
    pose: np.ndarray
    corners: np.ndarray  # those that agree, where they now are


def follow(plate: Footage, region: Box, length: int, matte: Reel | None, is_ground: bool) -> Track:
    """Tracks the region's centre. A track that is lost ends early, and says why."""
    cv2.setNumThreads(1)  # its own pool would not survive a fork
    shrink = -(-max(plate.width, plate.height) // LONGEST_SIDE)
    size = max(plate.width // shrink, 1), max(plate.height // shrink, 1)
    box = np.reshape(region, (2, 2)) / shrink - 0.5
    poses, loss = [np.eye(3)], ""
    with closing(plate.read(0, 1)) as frames:
        pictures = (
            _picture(pixels, shrink, size, matte.at(index, size) if matte else None)
            for index, pixels in enumerate(islice(frames, length))
        )
        before = next(pictures)
        first = key = _keyframe(before, poses[0], box)
        corners = first.corners
        for picture in pictures:
            step = _step(before.half, picture.half, corners[:LEADING])
            guess, speed = step @ poses[-1], np.abs(_moved(corners, step) - corners).max(initial=0)
            tolerance = AGREEMENT + PER_SPEED * speed
            fit = _registered(first, picture, guess, tolerance, ENOUGH)
            if not fit and key is not first:
                fit = _registered(key, picture, guess, tolerance, ENOUGH)
            if not fit:
                key = _keyframe(before, poses[-1], box)
                fit = _registered(key, picture, guess, tolerance, BARELY)
            if not fit:
                found = min(len(key.corners), len(_keyframe(picture, guess, box).corners))
                loss = "there is a cut, or the picture moves too fast or is covered"
                loss = loss if found >= 2 * FEWEST else "the picture has too little detail"
                break
            before, corners = picture, fit.corners
            poses.append(fit.pose)
    (xx, xy, _), (yx, yy, _), _ = np.transpose(poses, (1, 2, 0))
    # Ground shears as the camera passes it, but its level lines keep their true size and slope.
    turn = xx + 1j * yx if is_ground else (xx + yy + 1j * (yx - xy)) / 2
    x, y, _ = ((np.array(poses) @ [*box.mean(axis=0), 1] + 0.5) * shrink).T
    values = np.round([x, y, abs(turn), -np.degrees(np.unwrap(np.angle(turn)))], 4)
    values[:, 0] = *np.reshape(region, (2, 2)).mean(axis=0), 1, 0
    return Track("auto", np.arange(len(poses)), values, loss=loss)


def _picture(pixels: Any, shrink: int, size: tuple[int, int], matte: np.ndarray | None) -> Picture:
    whole = cv2.cvtColor(pixels[: size[1] * shrink, : size[0] * shrink], cv2.COLOR_RGBA2GRAY)
    grey = cv2.resize(whole, size, interpolation=cv2.INTER_AREA)
    if grey.dtype != np.uint8:
        shares = np.nan_to_num(grey).clip(0, 1) ** 0.45 if grey.dtype.kind == "f" else grey / 65535
        grey = np.rint(255 * shares).astype(np.uint8)
    detail = cv2.addWeighted(grey, 1, cv2.blur(grey, (WINDOW, WINDOW)), -1, 128)
    usable: np.ndarray = np.ones_like(grey)
    if matte is not None:
        usable = cv2.erode((matte < 0.1).astype(np.uint8), np.ones((WINDOW, WINDOW), np.uint8))
    return Picture(cv2.pyrDown(grey), cv2.GaussianBlur(detail, (3, 3), 0), usable)


def _keyframe(picture: Picture, pose: np.ndarray, box: np.ndarray) -> Keyframe:
    """Picks corners to follow. Those near the region count more, since shots have parallax."""
    side = max(picture.detail.shape)
    strength, cell = cv2.cornerMinEigenVal(picture.half, 5), max(side // (2 * CELLS), 1)
    rows, columns = np.floor_divide(strength.shape, cell)
    cells = strength[: rows * cell, : columns * cell].reshape(rows, cell, columns, cell)
    best = cells.swapaxes(1, 2).reshape(rows * columns, cell * cell).argmax(axis=1)
    y, x = np.indices((rows, columns)).reshape(2, -1) * cell + np.divmod(best, cell)
    corners = 2.0 * np.c_[x, y]
    corners = corners[_shows(picture, corners)]
    corners = corners[_patches(picture.detail, corners).std(axis=1) > FAINTEST]
    x, y = corners.astype(int).T // 2
    at_first = _moved(corners, np.linalg.inv(pose))
    weights = 1 / (1 + ((at_first - at_first.clip(*box)) ** 2).sum(axis=1) / (NEAR * side) ** 2)
    weights *= strength[y, x] / (strength[y, x] + WEAK)
    lottery = np.random.default_rng(0).exponential(size=len(corners))
    kept = np.argsort(-weights / lottery)[:KEPT]
    kept = kept[np.argsort(-weights[kept])]
    return Keyframe(picture, pose, corners[kept], weights[kept])


def _step(before: np.ndarray, after: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """Estimates how the corners have moved, from pictures of half the size."""
    shift, corners = np.eye(3), corners / 2
    found, held = _flow(before, after, corners, levels=3)
    if held.sum() < ENOUGH * len(corners):  # too far for them, so the whole picture is asked first
        shift[:2, 2] = cv2.phaseCorrelate(before.astype("f4"), after.astype("f4"))[0]
        again, now_held = _flow(before, _warped(after, shift), corners, levels=2)
        if now_held.sum() > held.sum():
            found, held = _moved(again, shift), now_held
    return _similarity(2 * corners[held], 2 * found[held], 1.5 * AGREEMENT)


def _registered(
    key: Keyframe, picture: Picture, guess: np.ndarray, tolerance: float, share: float
) -> Fit | None:
    """Refines a guessed pose. It returns None unless `share` of the corners are found near it."""
    ahead = guess @ np.linalg.inv(key.pose)
    shown = _shows(picture, _moved(key.corners, ahead))
    corners, needed = key.corners[shown], max(share * len(key.corners), FEWEST)
    if len(corners) < needed:
        return None
    warped, correction = _warped(picture.detail, ahead), np.eye(3)
    found, held = _flow(key.picture.detail, warped, corners, levels=0)
    old, new = _patches(key.picture.detail, corners), _patches(warped, found)
    held &= (old * new).mean(axis=1) > ALIKE * old.std(axis=1) * new.std(axis=1)
    corners, found, weights = corners[held], found[held], key.weights[shown][held]
    for reach in (3, 2, 1, 1, 1):
        misses = np.hypot(*(_moved(corners, correction) - found).T) / (reach * tolerance)
        if (agree := misses < 1).sum() < needed:
            return None
        correction = _affine(corners, found, weights * agree / (1 + (4 * misses) ** 2))
    if (
        weights[agree].sum() < BARELY * key.weights[shown].sum()
    ):  # it has caught on something far off
        return None
    return Fit(ahead @ correction @ key.pose, _moved(found[agree], ahead))


def _flow(old: np.ndarray, new: np.ndarray, corners: np.ndarray, levels: int) -> tuple[Any, Any]:
    """Finds where the corners have gone, and which of them lead back to where they came from."""
    if not len(corners):
        return corners, np.zeros(0, bool)
    flow: Any = cv2.calcOpticalFlowPyrLK
    window = WINDOW // 2 + 1 if levels else WINDOW
    settings = {"winSize": (window, window), "maxLevel": levels, "minEigThreshold": 1e-6}
    settings["criteria"] = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.02
    found, there, _ = flow(old, new, corners.astype(np.float32), None, **settings)
    again, back, _ = flow(new, old, found, None, **settings)
    return found, (there & back).ravel().astype(bool) & (np.hypot(*(again - corners).T) < AGREEMENT)


def _similarity(old: np.ndarray, new: np.ndarray, tolerance: float) -> np.ndarray:
    """Fits the similarity that most pairs agree on. OpenCV's RANSAC has a fixed seed."""
    if len(old) >= FEWEST:
        pairs = old.astype(np.float32), new.astype(np.float32)
        matrix, _ = cv2.estimateAffinePartial2D(*pairs, ransacReprojThreshold=tolerance)
        if matrix is not None and 0.5 < np.hypot(*matrix[0, :2]) < 2:
            return np.vstack([matrix, (0, 0, 1)])
    return np.eye(3)


def _affine(old: np.ndarray, new: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Fits new = turn * old + shear * conj(old) by least squares, in the complex plane."""
    centres = [np.average(points, 0, weights) for points in (old, new)]
    p, q = (old - centres[0]) @ (1, 1j), (new - centres[1]) @ (1, 1j)
    terms = np.array([p, p.conj()])
    normal = (terms.conj() * weights) @ terms.T * [[1, 1], [1, 1 + STIFFNESS]]
    turn, shear = np.linalg.solve(normal, (terms.conj() * weights) @ q)
    axes, matrix = np.array([turn + shear, 1j * (turn - shear)]), np.eye(3)
    matrix[:2, :2] = axes.real, axes.imag
    matrix[:2, 2] = centres[1] - matrix[:2, :2] @ centres[0]
    return matrix


def _moved(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    moved: np.ndarray = points @ matrix[:2, :2].T + matrix[:2, 2]
    return moved


def _warped(image: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Resamples an image so as to undo the matrix."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, matrix[:2], image.shape[::-1], None, flags, cv2.BORDER_REPLICATE)


def _shows(picture: Picture, points: np.ndarray) -> np.ndarray:
    margin, size = WINDOW // 2, np.array(picture.detail.shape[::-1])
    columns, rows = points.clip(0, size - 1).astype(int).T
    inside = ((points >= margin) & (points <= size - margin - 1)).all(axis=1)
    shows: np.ndarray = inside & (picture.usable[rows, columns] > 0)
    return shows


def _patches(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Returns the pixels around each point as a row, less their mean."""
    x, y = (
        np.rint(points).astype(int).T[..., None, None]
        + np.indices((WINDOW, WINDOW))[:, None]
        - WINDOW // 2
    )
    rows = image.take(y * image.shape[1] + x, mode="clip").reshape(len(points), WINDOW**2)
    patches: np.ndarray = rows - rows.mean(axis=1, keepdims=True)
    return patches
