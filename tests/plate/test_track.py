import pytest

from firesim.errors import InputError
from firesim.media import track

AFTER_EFFECTS = """Adobe After Effects 8.0 Keyframe Data

\tUnits Per Second\t25
\tSource Width\t1920

Transform\tAnchor Point
\tFrame\tX pixels\tY pixels\tZ pixels\t
\t0\t960\t540\t0\t

Transform\tPosition
\tFrame\tX pixels\tY pixels\tZ pixels\t
\t0\t10.5\t20\t0\t
\t1\t12.5\t30\t0\t
\t2\t14.5\t40\t0\t

End of Keyframe Data
"""
SAME = {
    "plain": "0,10.5,20\n1,12.5,30\n2,14.5,40",
    "header": "frame,x,y\r\n0,10.5,20\r\n1,12.5,30\r\n2,14.5,40\r\n",
    "semicolons": "sep=;\nFrame;X;Y\n0;10,5;20\n1;12,5;30\n2;14,5;40\n;;\n",
    "quoted": '"frame","x","y"\n"0","10,5","20"\n"1","12,5","30"\n"2","14,5","40"',
    "spaces": "# frame x y\n0  10.5  20\n1  12.5  30\n2  1.45e1  40",
    "titled": "Tracker 1, exported 2024\n\nframe\tx\ty\n0\t10.5\t20\n1\t12.5\t30\n2\t14.5\t40",
    "reordered": "time (s),pos_y,pos_x,err,Frame No\n0,20,10.5,0,0\n.1,30,12.5,0,1\n.2,40,14.5,0,2",
    "from one": "1,10.5,20\n2,12.5,30\n3,14.5,40",
    "from 1001": "1001,10.5,20\n1002,12.5,30\n1003,14.5,40",
    "backwards": "2,14.5,40\n1,12.5,30\n0,10.5,20",
    "no frames": "10.5 20\n12.5 30\n14.5 40",
    "a missing row": "0,10.5,20\n2,14.5,40",
    "empty cells": "frame,x,y\n0,10.5,20\n1,,\n2,14.5,40",
    "lost": "frame,x,y\n0,10.5,20\n1,NaN,NaN\n2,14.5,40",
    "pandas": "\tframe\tx\ty\n0\t0\t10.5\t20\n1\t1\t12.5\t30\n2\t2\t14.5\t40",
    "a box": "frame,cx,cy,size,conf\n0,10.5,20,7,.4\n1,12.5,30,8,.9\n2,14.5,40,9,.6",
    "errors": "frame,x_error,x,y\n0,7,10.5,20\n1,7,12.5,30\n2,7,14.5,40",
    "after effects": AFTER_EFFECTS,
}


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", length=3, first_number=None, width=1920, fps=25):
        (tmp_path / "t.csv").write_bytes(text.encode(encoding))
        return track.read(tmp_path / "t.csv", track.Clip(width, 1080, length, fps, first_number))

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_places(read, form, encoding):
    found = read(SAME[form], encoding)
    assert [found.at(frame)[:3] for frame in range(3)] == [
        (10.5, 20, 1),
        (12.5, 30, 1),
        (14.5, 40, 1),
    ]


@pytest.mark.parametrize(
    "form, words", [("from one", "frame 1, which"), ("lost", "gaps"), ("no frames", "next frame")]
)
def test_a_guess_is_noted(read, form, words):
    assert words in read(SAME[form]).notes[0]
    assert not read(SAME["header"]).notes


def test_another_size_or_rate_is_noted_and_so_is_a_column_that_is_not_used(read):
    assert len(read(AFTER_EFFECTS).notes) == 1
    assert "Source Width 1920, not the plate's 960" in read(AFTER_EFFECTS, width=960).notes[1]
    assert "Per Second 25, not the plate's 50" in read(AFTER_EFFECTS, fps=50).notes[1]
    assert '"size"' in read(SAME["a box"]).notes[0]


@pytest.mark.parametrize("first, last", [("1", "2"), ("100", "200"), ("100%", "200%")])
def test_scale_is_a_factor_or_a_percentage(read, first, last):
    assert read(f"0,5,5,{first}\n2,5,5,{last}").at(1) == (5, 5, 1.5, 0)


def test_a_lost_first_frame_does_not_shift_the_rest(read):
    assert read("frame,x,y\n0,,\n1,12,30\n2,14,40").at(1) == (12, 30, 1, 0)


def test_frames_go_by_the_numbers_of_a_plates_files(read):
    assert read("52,10,20\n53,12,30", length=9, first_number=50).at(3) == (12, 30, 1, 0)


@pytest.mark.parametrize(
    "text, words",
    [
        ("", "no rows"),
        ("frame,x,y\n0,5,5\n1,five,5", '"five" for x in line 3'),
        ("frame,x,y\n0,5,5\n1,1e999,5", "line 3"),
        ("0,5,5\n0,9,9", "two places for frame 0"),
        ("t,u,v,confidence\n0,5,5,0.5", "needs a header"),
        ("frame,x1,y1,x2,y2\n0,5,5,9,9", "several columns of x"),
        ("id view x y\na 0 5 5\nb 0 9 9", 'no column named "frame"'),
        ("frame,x,y\n0,5,5,5,5", "5 cells in line 2"),
        ("After Effects 8.0 Keyframe Data\nX Position\n\tFrame\tpixels\n\t0\t5", "Separate Dim"),
        ("0,0.5,0.25\n1,0.5,0.3", "in pixels"),
        ("0,5,5,0", "scale"),
        ("0,1,2,3,4,5", "header"),
        ("frame,x,y\n0,nan,nan", "no frame with both"),
    ],
)
def test_what_cannot_be_read_is_refused(read, text, words):
    with pytest.raises(InputError, match=words):
        read(text)
