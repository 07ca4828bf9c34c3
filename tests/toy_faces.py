"""Drawn "faces", and a pair of real ONNX networks that find them and tell them apart.

The networks have the inputs and outputs of YuNet and SFace, so OpenCV runs them as it does those.
A face is a square of coloured blocks, which are the person, around a magenta mark.
"""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

SIZE = 640, 480
SIDE = 112
PLACES = [(x, y) for y in (128, 320) for x in (96, 240, 384, 528)]  # of the marks
_LANDMARKS = [38.3, 51.7, 73.5, 51.5, 56.0, 71.7, 41.5, 92.4, 70.7, 92.2]


def make_face_model(folder, *, seed=0):
    """Another `seed` gives vectors that have nothing in common with those of the first."""
    folder.mkdir(parents=True, exist_ok=True)
    nodes, constants, outputs = [], {}, []
    for stride in (8, 16, 32):
        magenta = np.ones((1, 3, stride, stride)) * np.reshape([1, -2, 1], (3, 1, 1))
        weights = magenta * (stride == 8) * 5 / 510 / 64
        kinds = {
            "cls": [-4],
            "obj": [-4],
            "bbox": [0.5, 0.5, *[np.log(SIDE / 8)] * 2],
            "kps": (np.array(_LANDMARKS) - 52) / 8,
        }
        for kind, bias in kinds.items():
            name, scoring = f"{kind}_{stride}", len(bias) == 1
            constants[f"{name}.w"] = np.float32(weights.repeat(len(bias), axis=0) * scoring)
            constants[f"{name}.b"] = np.float32(bias)
            constants[f"{name}.s"] = np.int64([1, -1, len(bias)])
            inputs = ["input", f"{name}.w", f"{name}.b"]
            nodes += [
                helper.make_node("Conv", inputs, [f"{name}.1"], strides=[stride] * 2),
                helper.make_node("Transpose", [f"{name}.1"], [f"{name}.2"], perm=[0, 2, 3, 1]),
                helper.make_node("Reshape", [f"{name}.2", f"{name}.s"], [name]),
            ]
            outputs.append((name, [1, (640 // stride) ** 2, len(bias)]))
    _save(folder / "detector.onnx", nodes, constants, ("input", [1, 3, 640, 640]), outputs)

    turn = np.linalg.qr(np.random.default_rng(seed).normal(size=(147, 147)))[0]
    turn[[24, 73, 122]] = 0  # the block with the mark
    constants = {"turn": np.float32(turn), "centre": np.float32(-128 * turn.sum(axis=0))}
    nodes = [
        helper.make_node(
            "AveragePool", ["data"], ["blocks"], kernel_shape=[16] * 2, strides=[16] * 2
        ),
        helper.make_node("Flatten", ["blocks"], ["flat"]),
        helper.make_node("Gemm", ["flat", "turn", "centre"], ["fc1"]),
    ]
    shapes = ("data", [1, 3, 112, 112]), [("fc1", [1, 147])]
    _save(folder / "recogniser.onnx", nodes, constants, *shapes)
    return folder


def _save(path, nodes, constants, source, outputs):
    def described(name, shape):
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)

    weights = [numpy_helper.from_array(np.asarray(v), name) for name, v in constants.items()]
    ends = [described(*source)], [described(*each) for each in outputs]
    graph = helper.make_graph(nodes, path.stem, *ends, weights)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), path)


def draw(people, seed, *, unclear=()):
    """`people` are numbers from left to right, or None for a gap, or a pair for a blend of two."""
    rng = np.random.default_rng([seed, 1])
    pixels = np.full((*SIZE[::-1], 3), rng.integers(90, 160, 3), np.uint8)
    for place, person in enumerate(people):
        if person is not None:
            looks = [_looks(each) for each in np.atleast_1d(person)]
            blocks = sum(looks) / len(looks) ** 0.5 + rng.normal(0, 0.4, (7, 7, 3))
            face = np.uint8(128 + 40 * blocks.clip(-2, 2)).repeat(16, axis=0).repeat(16, axis=1)
            face[52:60, 52:60] = 255, 10 * (place in unclear), 255
            x, y = PLACES[place]
            pixels[y - 52 : y + 60, x - 52 : x + 60] = face
    return Image.fromarray(pixels)


def _looks(person):
    half = np.random.default_rng(person).normal(size=(7, 4, 3))
    return np.hstack([half, half[:, 2::-1]])


def box_of(place):
    x, y = PLACES[place]
    return np.array([x - 52, y - 52, x + 60, y + 60]) / (SIZE * 2)


def write_faces(path, people, *, unclear=(), turned=False):
    """A `turned` photo is stored on its side, as phones do."""
    path.parent.mkdir(parents=True, exist_ok=True)
    image, exif = draw(people, int.from_bytes(path.name.encode()), unclear=unclear), Image.Exif()
    if turned:
        image, exif[0x0112] = image.transpose(Image.Transpose.ROTATE_90), 6
    image.save(path, quality=100, subsampling=0, exif=exif, compress_level=1)
    return path


def write_family(folder):
    """Person 1 is in five photos, 2 in four and 3 in two. 4 is in one."""
    album = [[1], [1], [1, 2], [2, 1, 3], [1, 2], [2], [3], [4], []]
    return [write_faces(folder / f"{n}.png", people) for n, people in enumerate(album)]
