import av
import numpy as np
import pytest
import typer
from PIL import Image, ImageSequence
from render.stage import PLAIN, SCENARIO, StagedRun, animals, table, world

import ecosim
from ecosim.cli.render import render
from ecosim.render import Camera, Renderer, Snapshot, Style, save_images, save_video
from ecosim.render.playback import Playback
from ecosim.render.snapshot import between

SMALL = {"width": 160, "height": 120, "style": PLAIN}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    path = tmp_path_factory.mktemp("run") / "run.h5"
    with ecosim.Simulation(SCENARIO, seed=1).run(
        seconds=4, out=path, record=ecosim.Record(frames=1)
    ) as stored:
        yield stored


def picture(source, **options):
    with Renderer(160, 120) as renderer:
        return renderer.render(source, style=PLAIN, **options)


def test_an_mp4_is_h264_for_browsers_with_true_colours_and_length(run, tmp_path):
    path = tmp_path / "a: b%d.mp4"
    run.save_video(path, start=1, stop=3, fps=10, speed=2, **SMALL)
    with av.open(path) as container:
        stream = container.streams.video[0]
        codec = stream.codec_context
        assert (codec.name, codec.pix_fmt, stream.average_rate) == ("h264", "yuv420p", 10)
        assert codec.colorspace == 1  # BT.709
        spaces = {"src_colorspace": "ITU709", "dst_colorspace": "ITU601"}  # PyAV 14 heeds only unequal ones
        frames = [frame.to_ndarray(format="rgb24", **spaces) for frame in container.decode(stream)]
    assert len(frames) == 11
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")
    error = frames[-1].astype(int) - picture(run, time=3)
    assert np.abs(error[50:80, 50:110].mean(axis=(0, 1))).max() < 3
    assert [file.name for file in tmp_path.iterdir()] == [path.name]


def test_the_default_speed_of_the_thesis_model_is_1_however_long_the_video(tmp_path):
    run = ecosim.Simulation(SCENARIO, seed=1).run(seconds=60, record=ecosim.Record(frames=30))
    options = {**SMALL, "width": 16, "height": 16, "fps": 1 / 30}
    assert len(save_images(run, tmp_path / "default", **options)) == 3
    assert len(save_images(run, tmp_path / "short", speed=None, **options)) == 2
    with Image.open(save_video(run, tmp_path / "default.gif", **options)) as gif:
        assert gif.n_frames == 3


def test_a_gif_loops_and_keeps_time(run, tmp_path):
    run.save_video(tmp_path / "a.gif", stop=2.9, fps=3, **SMALL)
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.info["loop"] == 0
        assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(gif)) == 3000
        assert np.abs(np.asarray(gif.convert("RGB"), int) - picture(run, time=8 / 3)).mean() < 3


def test_numbered_pictures_equal_single_ones_and_replace_a_sequence_whole(run, tmp_path):
    folder = tmp_path / "new" / "frames"
    paths = save_images(run, folder, fps=2, **SMALL)
    assert [path.name for path in paths] == [f"frame_{index:06d}.png" for index in range(9)]
    with Image.open(paths[3]) as image:
        assert np.array_equal(image, picture(run, time=1.5))
    (folder / "frame_notes.png").write_text("mine")
    with pytest.raises(ecosim.OutputExistsError):
        save_images(run, folder, fps=1, **SMALL)
    save_images(run, folder, fps=1, overwrite=True, **SMALL)
    assert len(list(folder.iterdir())) == 5 + 1


def test_a_live_simulation_is_stepped_to_the_end_and_not_disturbed(tmp_path, capsys):
    filmed, alone = (ecosim.Simulation(SCENARIO, seed=2) for _ in range(2))
    style = PLAIN.replace(trails=1, color_by="vision", indicators=True)
    paths = save_images(
        filmed, tmp_path, start=0.5, stop=2, fps=4, progress=True, **{**SMALL, "style": style}
    )
    alone.step(20)
    assert (len(paths), filmed.digest()) == (7, alone.digest())
    assert "7/7 frames" in capsys.readouterr().err


def test_a_live_simulation_and_its_stored_frame_look_the_same():
    sim = ecosim.Simulation(SCENARIO, seed=3)
    run = sim.run(
        seconds=3,
        record=ecosim.Record(
            frames=1, columns=["pace", "maturity", "state", "sex", "age", "heading_x", "heading_y"]
        ),
    )
    camera = Camera.follow(sim.animals["id"][0])
    held, live = Snapshot.of(sim), picture(sim, camera=camera)
    sim.step(5)
    assert np.array_equal(live, picture(run.frame(index=-1), camera=camera))
    assert np.array_equal(live, picture(held, camera=camera))


def test_frames_are_interpolated_by_id_through_births_and_deaths():
    west = {"heading_x": -np.sqrt(0.5), "heading_y": np.sqrt(0.5)}
    carcass = table(2, species="wolf", x=30.0, y=36.0, value=200.0, died=11.0)
    before = world(animals(x=[10.0, 20.0, 30.0], **west), time=10, carcasses=carcass.take(np.arange(0)))
    west["heading_y"] *= -1
    after = world(animals(id=[9, 1, 0], x=[0.0, 28.0, 6.0], **west), time=12, carcasses=carcass)

    early = between(before, after, 10.5).animals
    assert (early["id"].tolist(), early["x"].tolist(), early["y"].tolist()) == (
        [0, 1, 2],
        [9, 22, 30],
        [32, 32, 34],
    )
    assert early["pace"].tolist() == [2, 4, 4]
    middle = between(before, after, 11)
    assert middle.animals["heading_x"] == pytest.approx([-1, -1])  # the short way round
    assert (middle.animals["id"].tolist(), middle.carcasses["id"].tolist()) == ([0, 1], [2])
    assert (middle.counted_at, middle.counts()["wolf"]) == (10, 3)


def test_the_dead_keep_their_looks_and_the_camera_stays_where_they_were():
    carcass = table(0, species="deer", x=40.0, y=32.0, value=1.0, died=0.5)
    none = carcass.take(np.arange(0))
    stag = animals("deer", x=40.0, heading_x=0.0, heading_y=1.0, sex="male")
    nobody = stag.take(np.arange(0))
    run = StagedRun(
        world(stag, carcasses=none), world(nobody, time=1, carcasses=carcass), world(time=2, carcasses=none)
    )
    playback = Playback(run, Style(), (0,))
    _, fallen, gone = (playback.at(time)[0] for time in (0, 1, 2))
    assert (fallen.carcasses["heading_y"][0], fallen.carcasses["sex"][0]) == (1, 1)
    assert Camera.follow(0).view(gone, 1).target[:2] == (40, 32)


def test_a_video_that_follows_an_animal_spans_its_life():
    run = ecosim.Simulation(SCENARIO, seed=1).run(seconds=120)
    born = run.pedigree.query("born > 0").iloc[0]
    start, _ = Playback(run, Style(), (int(born.name),)).span(None, None)
    assert born["born"] <= start < born["born"] + 1.01
    with pytest.raises(ecosim.ScenarioError, match="999999"):
        Playback(run, Style(), (999999,)).span(None, None)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.avi", {}, "must end in .mp4 or .gif"),
        ("a.mp4", {"width": 161}, "even width and height"),
        ("a.mp4", {"start": 3, "stop": 2}, "stop must be from 3"),
        ("a.mp4", {"stop": 9}, "stop must be from 0.* to 4"),
        ("a.mp4", {"speed": 0}, "speed must be above 0"),
        ("a.gif", {"fps": 60}, "50 fps at most"),
        ("a.mp4", {"camera": "top"}, "camera must be a Camera"),
        ("a.mp4", {"style": Style(color_by="vision")}, "no column 'vision'"),
        ("none/a.mp4", {}, "does not exist"),
    ],
)
def test_bad_options_are_named_and_leave_no_file(run, tmp_path, name, options, message):
    with pytest.raises(ecosim.Error, match=message):
        save_video(run, tmp_path / name, **{**SMALL, **options})
    assert not list(tmp_path.iterdir())


def test_a_video_is_not_overwritten_unasked(run, tmp_path):
    path = tmp_path / "a.mp4"
    path.write_text("precious")
    with pytest.raises(ecosim.OutputExistsError):
        save_video(run, path, **SMALL)
    assert path.read_text() == "precious"
    save_video(run, path, stop=0, overwrite=True, **SMALL)
    assert b"ftyp" in path.read_bytes()


def command(run, line):
    app = typer.Typer()
    app.command()(render)
    app(
        [str(run.path), "--width", "160", "--height", "120", "--style", "fast", *line.split()],
        standalone_mode=False,
    )


def test_the_command_writes_each_kind_of_output(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command(run, "-o a.png --time 2 --camera top --set panel=false --set color_by=state")
    command(run, "-o a.mp4 --fps 2 --camera orbit")
    command(run, f"-o frames --fps 1 --follow {run.frame(index=0).animals['id'][0]}")
    with Renderer(160, 120) as renderer, Image.open("a.png") as image:
        style = Style.preset("fast", panel=False, color_by="state")
        assert np.array_equal(image, renderer.render(run, time=2, camera=Camera.top_down(), style=style))
    assert len(list(tmp_path.glob("frames/*.png"))) == 5
    assert (tmp_path / "a.mp4").stat().st_size > 1000


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-o a.pdf", "cannot tell the format"),
        ("-o a.mp4 --time 2", "--time is for a .png"),
        ("-o a.png --time 20", "time must be from 0"),
        ("-o a.mp4 --camera eyes", "--follow ID goes with"),
        ("-o a.mp4 --set shadow=false", "did you mean 'shadows'"),
    ],
)
def test_the_command_names_bad_options(run, tmp_path, monkeypatch, line, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ecosim.ScenarioError, match=message):
        command(run, line)
    assert not list(tmp_path.iterdir())
