"""Recordings as delimited text. What was read shows in the result, since mixing × sources + mean gives it back."""

import numpy as np
import pytest
from recordings import NAMES, VALUES, mixed_kinds, prepared_samples, refusal, separate


def rows(separator=",", spell=repr, before=lambda _: ""):
    return [before(i) + separator.join(spell(float(x)) for x in sample) for i, sample in enumerate(VALUES.T)]


def with_comma(number):
    return repr(number).replace(".", ",")


def grouped(group, decimal):
    return lambda number: f"{number:,.3f}".translate(str.maketrans({",": group, ".": decimal}))


def write_lines(folder, lines, end="\n"):
    path = folder / "recording.csv"
    path.write_bytes((end.join(lines) + end).encode())
    return path


def replaced(lines, place, line):
    return [*lines[:place], line, *lines[place + 1 :]]


CLEAN = ["Fz,Cz,Pz", *rows()]
NAMED = {
    "clean": CLEAN,
    "byte order mark": ["\ufeffFz,Cz,Pz", *rows()],
    "semicolons": ["Fz;Cz;Pz", *rows(";", with_comma)],
    "sep line": ["sep=;", "Fz;Cz;Pz", *rows(";")],
    "tabs": ["Fz\tCz\tPz", *rows("\t", with_comma)],
    "aligned": ["   Fz     Cz     Pz", *rows(" ", lambda x: f"{x:12.3f}")],
    "spaces and commas": ["Fz Cz Pz", *rows(" ", with_comma)],
    "padded": ["Fz, Cz, Pz", *rows(" , ")],
    "quoted": ['"Fz","Cz","Pz"', *rows(",", lambda x: f'"{with_comma(x)}"')],
    "thousands": ["Fz,Cz,Pz", *rows(",", lambda x: f'"{x:,.3f}"')],
    "german thousands": ["Fz;Cz;Pz", *rows(";", grouped(".", ","))],
    "french thousands": ["Fz;Cz;Pz", *rows(";", grouped("\u202f", ","))],
    "swiss thousands": ["Fz;Cz;Pz", *rows(";", grouped("'", "."))],
    "exponents": ["Fz,Cz,Pz", *rows(",", lambda x: f"{x:+.9E}".replace("E", "D"))],
    "minus signs": ["Fz,Cz,Pz", *rows(",", lambda x: repr(x).replace("-", "−"))],
    "brackets": ["Fz,Cz,Pz", *rows(",", lambda x: f"({-x})" if x < 0 else repr(x))],
    "titles": ["Session 12, visit 3, left side", "Rate,250", ",,", "", *CLEAN],
    "units": ["Fz,Cz,Pz", "uV,uV,(mV)", *rows()],
    "remarks": ["# made on 2024-01-05", "# Fz,Cz,Pz", *rows()[:9], "# pause", *rows()[9:]],
    "empty rows": [*CLEAN[:50], "", ",,", *CLEAN[50:], ",,", ""],
    "trailing separators": [line + ",," for line in CLEAN],
    "empty first column": ["," + line for line in CLEAN],
    "footer": [*CLEAN, "", "End of export"],
    "time": ["Time (s),Fz,Cz,Pz", *rows(before=lambda i: f"{i / 250},")],
    "clock": ["when,Fz,Cz,Pz", *rows(before=lambda i: f"2024-03-01 10:{i // 60:02}:{i % 60:02},")],
    "pandas index": [",Fz,Cz,Pz", *rows(before=lambda i: f"{i},")],
    "R index": ['"Fz" "Cz" "Pz"', *rows(" ", before=lambda i: f'"{i + 1}" ')],
    "labels and status": [
        "stage,Status,Fz,Cz,Pz",
        *rows(before=lambda i: f"resting with both eyes closed in the dark and quiet room,{i % 7 // 6},"),
    ],
    "wrapping counter": ["Packet,Fz,Cz,Pz", *rows(before=lambda i: f"{(i + i // 50) % 16},")],
    "jittered time": ["Zeit,Fz,Cz,Pz", *rows(before=lambda i: f"{i / 250 + i * i % 7 / 2500:.5f},")],
    "numbered markers": ["Marker0,Event 2,Fz,Cz,Pz", *rows(before=lambda i: f"{i % 7 // 6},{i % 11 // 9},")],
    "labels like settings": ["when,Fz,Cz,Pz", *rows(before=lambda i: f"Mon 10:{i % 60:02},")],
    "a title like a signature": ["MATLAB export", *CLEAN],
    "sparse codes": ["code,Fz,Cz,Pz", *rows(before=lambda i: "7," if i == 280 else ",")],
    "a channel in each row": [
        ",".join([name, *map(repr, row.tolist())]) for name, row in zip(NAMES, VALUES, strict=True)
    ],
}
NAMELESS = {
    "bare": rows(),
    "title": ["My recording", *rows("\t")],
    "time": rows(before=lambda i: f"{i / 256:.3f},"),
    "time last": [f"{row},{i / 300:.3f}" for i, row in enumerate(rows())],
    "counter and stamps": [f"{i % 64},{row},{1_700_000_000_000 + 4 * i + i * i % 3}" for i, row in enumerate(rows())],
}


@pytest.mark.parametrize("form", NAMED)
def test_text_as_people_save_it(tmp_path, form):
    result = separate(tmp_path, write_lines(tmp_path, NAMED[form]))
    assert result.channels == NAMES
    np.testing.assert_allclose(result.recording(), VALUES, atol=1e-9)


@pytest.mark.parametrize("form", NAMELESS)
def test_text_without_a_header(tmp_path, form):
    result = separate(tmp_path, write_lines(tmp_path, NAMELESS[form]))
    assert result.channels == ["ch1", "ch2", "ch3"]
    np.testing.assert_allclose(result.recording(), VALUES, atol=1e-9)


def test_a_header_of_numbers_is_no_sample(tmp_path):
    result = separate(tmp_path, write_lines(tmp_path, ["0,1,2", *rows()]))
    np.testing.assert_allclose(result.recording(), VALUES, atol=1e-9)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_are_counted_across_the_readers_blocks(tmp_path, end):
    lines = [*CLEAN, *rows() * 30]
    result = separate(tmp_path, write_lines(tmp_path, lines, end))
    np.testing.assert_allclose(result.recording(), np.tile(VALUES, 31), atol=1e-9)
    assert "sample 9000 (line 9001, column 2)" in refusal(
        tmp_path, write_lines(tmp_path, replaced(lines, 9000, "1,x,3"), end)
    )


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (replaced(CLEAN, 1, "1.5,x,3"), 'channel Cz, sample 1 (line 2, column 2) is "x"'),
        (replaced(CLEAN, 7, "1.5,2"), "channel Pz, sample 7 (line 8, column 3) is past the end of its line"),
        (replaced(CLEAN, 7, "####,2,3"), "channel Fz, sample 7"),
        (["[Channels]", *(f"Ch{i}={row}" for i, row in enumerate(rows()))], "list of settings"),
        (["[Gains]", *(f"gain{i} = {row}" for i, row in enumerate(rows(" ")))], "list of settings"),
        (replaced(CLEAN, 250, "1,2,3,4"), "line 251 has 4 values"),
        (replaced(CLEAN, 100, "Fz,Cz,Pz"), "line 101 is not a row of numbers"),
        (replaced(NAMED["semicolons"], 250, "1.234;2;3"), "decimal mark"),
        ([*NAMED["clock"], "Mean,1,2,3"], "line 302"),
        ([*NAMED["time"], "Summe,1,2,3"], "line 302"),
        ([*NAMED["labels and status"], "Total,0,1,2,3"], "line 302"),
        ([*NAMED["empty first column"], "Summe,1,2,3"], "line 302"),
        (["Fz,Cz,Pz", *rows(",", with_comma)], "line 1 has 3 names, but the rows have 6 values"),
        (["Fz,Cz,Pz", *(line + " mV" for line in rows())], "channel Pz, sample 1"),
        (["Fz,Cz,Pz"], "no rows of numbers"),
    ],
)
def test_faulty_text_is_refused_with_its_place(tmp_path, lines, message):
    assert message in refusal(tmp_path, write_lines(tmp_path, lines))


def test_the_channels_are_listed_and_notes_go_by_their_names(tmp_path):
    lines = [f"{i % 64},{row},on,{i / 4}" for i, row in enumerate(rows())]
    result = separate(tmp_path, write_lines(tmp_path, lines), "--channels", "3,1")
    np.testing.assert_allclose(result.recording(), VALUES[[2, 0]], atol=1e-9)
    assert "Channels: ch3, ch1\n" in result.said
    assert "a column before the first channel holds times" in result.said
    assert "a column after ch3 holds dates, words or too few numbers" in result.said
    many = separate(tmp_path, np.random.default_rng(0).laplace(size=(40, 500)), "--iterations", 1)
    assert "ch12, (16 more), ch29" in many.said


def test_a_drift_or_a_sawtooth_is_no_counter(tmp_path):
    time = np.arange(300)
    signals = np.array([VALUES[0] + 300 * time, time % 40 / 40, np.cumsum(np.abs(VALUES[2]))])
    np.savetxt(tmp_path / "x.csv", signals.T, delimiter=",")
    np.testing.assert_allclose(separate(tmp_path, tmp_path / "x.csv").recording(), signals, atol=1e-6)


@pytest.mark.parametrize(
    ("remark", "rate"),
    [
        ("%Sample Rate = 250 Hz", 250),
        ("sampling frequency (kHz),1.5", 1500),
        ("# fs: 128", 128),
        ("# Sample rate: 4 ms", None),
        ("# Sample rate: 1,000 Hz", None),
    ],
)
def test_a_rate_in_a_remark(tmp_path, remark, rate):
    assert separate(tmp_path, write_lines(tmp_path, [remark, *CLEAN])).attributes.get("sample_rate") == rate


def test_units_in_text(tmp_path):
    lines = ["time,Fz,Cz,Pz", "ms,uV,-,[mV]", *rows(before=lambda i: f"{4 * i},")]
    result = separate(tmp_path, write_lines(tmp_path, lines))
    assert (result.units, result.attributes["sample_rate"]) == (["uV", "", "mV"], 250)
    assert separate(tmp_path, write_lines(tmp_path, ["Fz (uV),Cz (left),Pz [mV]", *rows()])).units == ["uV", "", "mV"]


@pytest.mark.parametrize("gap", ["", "NaN", "-inf", "NA", "#N/A", "null"])
def test_a_sweep_leaves_out_the_samples_of_text_that_have_a_gap(tmp_path, gap):
    gaps = {0: f"{gap},2,3", 7: f"1,2,{gap}", 250: f"1,{gap},3"}
    whole, _ = prepared_samples(tmp_path, write_lines(tmp_path, [x for i, x in enumerate(rows()) if i not in gaps]))
    found, said = prepared_samples(tmp_path, write_lines(tmp_path, [gaps.get(i, x) for i, x in enumerate(rows())]))
    assert found == whole
    assert "missing value are left out: 3 of 300" in said


def test_a_channel_that_starts_late_is_a_channel(tmp_path):
    late = [row.rsplit(",", 1)[0] + "," for row in rows()]
    found, _ = prepared_samples(tmp_path, write_lines(tmp_path, ["Fz,Cz,Pz", *late, *rows() * 2]))
    assert (found["channels"], found["samples"]) == (NAMES, 600)


@pytest.mark.parametrize("name", ["x.dat", "x.eeg", "x.wav", "x"])
def test_a_table_is_read_under_another_formats_name(tmp_path, name):
    assert separate(tmp_path, write_lines(tmp_path, CLEAN).rename(tmp_path / name)).channels == NAMES


def test_a_doubtful_mark_is_asked_about(tmp_path):
    path = write_lines(tmp_path, rows(";", lambda x: f"{round(x):,}"))
    assert "--decimal" in refusal(tmp_path, path)
    np.testing.assert_allclose(separate(tmp_path, path, "--decimal", ".").recording(), np.round(VALUES), atol=1e-9)


def test_other_encodings_are_not_guessed_at(tmp_path):
    path = tmp_path / "recording.csv"
    path.write_text("\n".join(CLEAN), encoding="utf-16")
    assert "UTF-8" in refusal(tmp_path, path)
    path.write_text("\n".join(["µV,Température,c", *rows()]), encoding="latin-1")
    assert separate(tmp_path, path).channels == ["\ufffdV", "Temp\ufffdrature", "c"]


def test_channels_are_chosen_by_name_number_or_range(tmp_path):
    path = write_lines(tmp_path, replaced(NAMED["time"], 9, "0.032,broken," + ",".join(map(str, VALUES[1:, 8]))))
    for choice, places in (("pz,Cz", [2, 1]), ("2-3", [1, 2])):
        result = separate(tmp_path, path, "--channels", choice)
        np.testing.assert_allclose(result.recording(), VALUES[places], atol=1e-9)
    assert result.attributes["sample_rate"] == pytest.approx(250)
    assert "from 1 to 3" in refusal(tmp_path, path, "--channels", "2-4")
    assert "no channel" in refusal(tmp_path, path, "--channels", "Oz,Cz")
    assert "no channel" in refusal(tmp_path, path, "--channels", "2-99999999999,3")
    assert "twice" in refusal(tmp_path, path, "--channels", "Cz,2")


def test_a_run_of_empty_cells_is_a_gap_and_a_few_are_spacing(tmp_path):
    x = mixed_kinds(3, 1000)[1]
    rows = [",".join(map(str, sample)) for sample in x.T]
    (tmp_path / "x.csv").write_text(
        "\n".join(["a,b,c", *rows[:300], ",,", *rows[300:600], *[",,"] * 50, *rows[650:], ",,"])
    )
    result = separate(tmp_path, tmp_path / "x.csv")
    x[:, 600:650] = np.nan
    np.testing.assert_allclose(result.recording(), x, atol=1e-12)
    assert "as above line 303, are skipped" in result.said


@pytest.mark.parametrize("fault", ["a pause", "a restart", "jitter", "a missing time"])
def test_untidy_times_are_no_channel_and_give_the_rate(tmp_path, fault):
    count = np.arange(3000)
    times = {
        "a pause": 4 * count + 3.6e6 * (count > 1000),
        "a restart": 4 * (count % 500),
        "jitter": 4 * count + np.random.default_rng(0).uniform(-3, 3, 3000),
        "a missing time": np.where(count == 0, np.nan, 4 * count),
    }[fault]
    table = np.vstack([times, mixed_kinds(2, 3000)[1]]).T
    np.savetxt(tmp_path / "x.csv", table, delimiter=",", header="Timestamp (ms),a,b", comments="")
    result = separate(tmp_path, tmp_path / "x.csv")
    assert result.channels == ["a", "b"]
    assert result.attributes["sample_rate"] == pytest.approx(250, rel=1e-3)
