"""Images written by Pillow, compared with what Pillow makes of them."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from harness import Port, assert_same, feed, refusal, saved, written
from PIL import Image, ImageOps

NOISE = np.random.default_rng(1).integers(0, 256, (22, 35, 4), dtype="uint8")
PIXELS = NOISE[None, :, :, :3]
ANY_RGB = Port((1, -1, -1, 3), "uint8")


def photo(path="x.png", mode="RGB", **options):
    image = Image.fromarray(NOISE if "A" in mode else PIXELS[0])
    image.convert(mode).save(path, **options)
    return path


def as_batch(image):
    return np.atleast_3d(np.asarray(image))[None]


def assert_close(actual, expected, tolerance):
    assert actual.shape == expected.shape
    assert np.abs(actual.astype(float) - expected).max() <= tolerance


@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        *(("PNG", mode, {}) for mode in ["1", "L", "LA", "P", "RGB", "RGBA"]),
        ("PNG", "P", {"transparency": 3}),
        *(("BMP", mode, {}) for mode in ["1", "L", "P", "RGB", "RGBA"]),
        *(("JPEG", mode, {}) for mode in ["L", "RGB", "CMYK"]),
        ("JPEG", "RGB", {"progressive": True}),
    ],
)
@pytest.mark.parametrize("target", ["L", "RGB", "RGBA"])
def test_formats_are_recognised_by_content(kind, mode, options, target):
    file = photo("photo.npy", mode, format=kind, **options)
    array, messages = feed(Port((1, -1, -1, len(target)), "uint8"), file)
    with Image.open(file) as image:
        shown = image.convert("RGBA")
    if target != "RGBA":
        shown = Image.alpha_composite(Image.new("RGBA", shown.size, "white"), shown)
    expected = as_batch(shown.convert(target))
    assert_close(array, expected, 1 if kind == "JPEG" or target == "L" else 0)
    assert kind in messages


def test_sixteen_bits_keep_their_precision():
    levels = np.uint16([[0, 1, 300, 65535]])
    Image.fromarray(levels).save("x.png")
    array, _ = feed(Port((1, 1, 4, 1)), "x.png", "--range", "0..1")
    np.testing.assert_allclose(array[0, :, :, 0], levels / 65535, rtol=1e-6)


def grey_png(width, height, interlaced, rows):
    """In the forms that Pillow does not write."""
    header = struct.pack(">II5B", width, height, 8, 0, 0, 0, interlaced)
    data = b"\x89PNG\r\n\x1a\n"
    for chunk in [b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND"]:
        data += struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    Path("x.png").write_bytes(data)
    return "x.png"


def test_an_interlaced_png():
    file = grey_png(2, 2, True, bytes([0, 10, 0, 20, 0, 30, 40]))
    assert feed(Port((1, 2, 2), "uint8"), file)[0].tolist() == [[[10, 20], [30, 40]]]


@pytest.mark.parametrize("end", [b"", b"\0\0\0\0IE", b"\0\0\0\0IEND\1\2\3\4"])
def test_a_png_with_whole_pixels_needs_no_last_chunk(end):
    file = written(Path(photo()).read_bytes()[:-12] + end, "x.png")
    assert_same(feed(ANY_RGB, file)[0], PIXELS)


def test_a_png_whose_pixels_fail_their_checksum():
    file = written(Path(photo()).read_bytes()[:-16] + bytes(4), "x.png")
    assert "damaged" in refusal([ANY_RGB], "--input", file)


@pytest.mark.parametrize(
    ("ink", "flags", "expected"),
    [
        (0, [], [0, 127, 255]),
        (255, [], [255, 128, 0]),
        (0, ["--invert"], [255, 128, 0]),
        (0, ["--background", "black"], [0, 0, 0]),
        (255, ["--background", "white"], [255, 255, 255]),
        (40, ["--background", "none"], [40, 40, 40]),
    ],
)
def test_ink_stands_out_from_a_transparent_ground(ink, flags, expected):
    Image.fromarray(np.uint8([[[ink, 255], [ink, 128], [ink, 0]]])).save("x.png")
    array, messages = feed(Port((1, 1, 1, 3), "uint8"), "x.png", "--layout", "nchw", *flags)
    assert array.ravel().tolist() == expected
    assert ("transparent" in messages) == ("--background" not in flags)


def test_a_hidden_colour_does_not_bleed_when_resizing():
    Image.fromarray(np.uint8([[[0, 0, 0, 255], [255, 0, 0, 0]]])).save("x.png")
    assert feed(Port((1, 1, 1, 3)), "x.png", "--std", "1")[0].ravel().tolist() == [127.5] * 3


def test_a_png_too_small_for_its_size():
    file = grey_png(16000, 16000, False, bytes(100))
    assert "cannot hold 16000x16000 pixels" in refusal([ANY_RGB], "--input", file)


def bmp(depth, height, rows, compression=0, table=b"", colours=0):
    """Two pixels wide, in the forms that Pillow does not write."""
    header = struct.pack("<IiiHHII8xI4x", 40, 2, height, 1, depth, compression, 0, colours) + table
    Path("x.bmp").write_bytes(b"BM" + struct.pack("<8xI", 14 + len(header)) + header + rows)
    return "x.bmp"


RED_THEN_GREEN = bytes([0, 0, 255, 0, 0, 255, 0, 0])


@pytest.mark.parametrize(
    ("depth", "red", "green", "options"),
    [
        (4, b"\0\0\0\0", b"\x11\0\0\0", {"table": RED_THEN_GREEN, "colours": 2}),
        (16, b"\0\x7c" * 2, b"\xe0\3" * 2, {}),
        (
            16,
            b"\0\xf8" * 2,
            b"\xe0\7" * 2,
            {"compression": 3, "table": struct.pack("<3I", 0xF800, 0x7E0, 0x1F)},
        ),
        (24, b"\0\0\xff" * 2 + b"\0\0", b"\0\xff\0" * 2 + b"\0\0", {}),
    ],
)
@pytest.mark.parametrize("top_down", [False, True])
def test_other_bitmaps(depth, red, green, options, top_down):
    file = bmp(depth, *((-2, red + green) if top_down else (2, green + red)), **options)
    assert_same(feed(ANY_RGB, file)[0], np.uint8([[[[255, 0, 0]] * 2, [[0, 255, 0]] * 2]]))


def test_bad_bitmaps():
    for arguments, message in [
        ((24, 2**30, b""), "2x1073741824 is above the limit"),
        ((24, 2**20, b""), "cut short"),
        ((8, 1, bytes(4), 1), "expected an uncompressed BMP"),
        ((8, 1, b"\0\2\0\0", 0, RED_THEN_GREEN, 2), "palette has 2 colours"),
    ]:
        assert message in refusal([ANY_RGB], "--input", bmp(*arguments))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("file", ["x.jpg", "x.png"])
def test_exif_orientation(orientation, file):
    exif = Image.Exif()
    exif[0x112] = orientation
    with Image.open(photo(file, exif=exif)) as image:
        stored, upright = as_batch(image), as_batch(ImageOps.exif_transpose(image))
    array, messages = feed(ANY_RGB, file)
    assert_close(array, upright, 1)
    assert (f"EXIF orientation {orientation} applied" in messages) == (orientation > 1)
    assert_close(feed(ANY_RGB, file, "--ignore-exif")[0], stored, 1)


@pytest.mark.parametrize("size", [(1, 1), (7, 9), (12, 3), (50, 60), (70, 20)])
@pytest.mark.parametrize("mode", ["stretch", "crop", "pad"])
def test_resizing_matches_pillows_bilinear_filter(size, mode):
    grey = Image.fromarray(NOISE[:, :, 0])
    grey.save("x.png")
    port = Port((1, size[1], size[0], 1))
    array, messages = feed(port, "x.png", "--resize", mode, "--std", "1")

    resize = {"stretch": Image.Image.resize, "crop": ImageOps.fit, "pad": ImageOps.contain}[mode]
    resized = resize(grey.convert("F"), size, Image.Resampling.BILINEAR)
    expected = Image.new("F", size)
    expected.paste(resized, ((size[0] - resized.width) // 2, (size[1] - resized.height) // 2))
    assert_close(array, as_batch(expected), 1e-3)
    assert f"35x22 grey PNG, resized to {size[0]}x{size[1]} ({mode})" in messages


def test_one_unknown_extent_keeps_the_proportions():
    assert feed(Port((1, 3, 44, -1), "uint8"), photo())[0].shape == (1, 3, 44, 70)


def test_mean_and_deviation_follow_the_models_channel_order():
    flags = ["--mean", "-1,2,3", "--std", "4,5,6", "--channel-order", "bgr"]
    expected = (PIXELS[..., ::-1] - np.float32([-1, 2, 3])) / np.float32([4, 5, 6])
    array, messages = feed(Port(PIXELS.shape), photo(), *flags)
    assert_same(array, expected)
    assert "BGR, NHWC" in messages
    assert "(pixel - -1,2,3) / 4,5,6" in messages

    array, _ = feed(Port(PIXELS.shape, "int8", 0.5, -10), "x.png", *flags)
    assert_same(array, np.int8(np.rint(expected * 2) - 10))


def test_layout_settles_an_ambiguous_shape():
    Image.new("RGB", (4, 4), (10, 20, 30)).save("x.png")
    array, _ = feed(Port((1, 3, 4, 4), "uint8"), "x.png", "--layout", "nchw")
    assert array[0, :, 0, 0].tolist() == [10, 20, 30]


def test_image_flags_on_an_array_are_pointed_out():
    assert "do not apply" in feed(Port((2,)), saved(np.float32([1, 2])), "--mean", "1")[1]


@pytest.mark.parametrize(
    ("port", "flags", "message"),
    [
        (Port((1, 640)), [], "expected an array of shape [1,640], found an image"),
        (Port((2, 8, 8, 3)), [], "expected an array of shape [2,8,8,3]"),
        (Port((1, 8, 8, 2)), [], "1, 3 or 4 channels"),
        (Port((1, 8, 8, 3)), ["--mean", "1,2"], "3 channels, found 2"),
        (Port((1, 8, 8, 3), "uint8"), ["--mean", "300"], "cannot be converted"),
    ],
)
def test_inputs_that_cannot_take_the_image(port, flags, message):
    assert message in refusal([port], "--input", photo(), *flags)


@pytest.mark.parametrize("file", ["x.png", "x.jpg", "x.bmp"])
@pytest.mark.parametrize("kept", [0.01, 0.5, 0.95])
def test_a_truncated_image_is_refused(file, kept):
    data = Path(photo(file)).read_bytes()
    Path(file).write_bytes(data[: int(len(data) * kept)])
    assert f"junco: {file}: " in refusal([ANY_RGB], "--input", file)
