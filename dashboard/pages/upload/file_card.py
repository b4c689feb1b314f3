"""One file of a preview: how it was read, what it leaves open, and the controls that correct it."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from dashboard import kit
from dashboard.kit.forms import disclosure
from dashboard.pages.upload.preview import NO_COLUMN, Outcome, Preview, key
from engine.readers import AmbiguityError, ReadOptions
from engine.readers.geomagnetic import DECLINATION_UNITS
from engine.readers.options import Choice
from engine.readers.reading import Reading
from engine.readers.times.zones import zone_names
from engine.record import LABELS
from engine.text import duration

ENCODINGS = {"utf-8": "UTF-8", "utf-16": "UTF-16", "cp1252": "Windows-1252", "gb18030": "GBK", "big5": "Big5"}
DATE_ORDERS = {
    "day-first": "Day, month, year",
    "month-first": "Month, day, year",
    "year-first": "Year, month, day",
    "year-day-month": "Year, day, month",
}
OFFSETS = [f"UTC{hours:+03}:00" for hours in range(-12, 15) if hours]
MOST_NOTES = 6
MOST_CHOICES = 24


def file_card(preview: Preview, outcome: Outcome) -> Component:
    reading = outcome.reading
    facts = [reading.format, reading.delimiter, reading.time_form] if reading else ["Not read yet"]
    if reading and not reading.columns:
        facts = [reading.format, ", ".join(LABELS[name] for name in reading.channels), "UTC, nT"]
    notes = list(dict.fromkeys(note for readings in outcome.monitors.values() for note in readings[0].notes))
    controls = html.Div(_controls(outcome), className="upload-controls")
    # An observatory's file leaves nothing to correct, and a week of them would bury the logger's.
    fixed = reading is not None and not reading.columns
    return kit.card(
        outcome.file.name,
        _question(preview, outcome),
        html.Pre(reading.excerpt, className="upload-excerpt") if reading and not fixed else None,
        *(kit.notice(note, "warning" if note.startswith("Left out") else "plain") for note in notes[:MOST_NOTES]),
        html.P(f"There are {len(notes) - MOST_NOTES} more notes.", className="muted") if notes[MOST_NOTES:] else None,
        html.Div(_declination(outcome), className="upload-controls") if fixed and "X and Y" in "".join(notes) else None,
        *([] if fixed else [controls, disclosure("Other ways to read it", _rare_controls(outcome))]),
        about=" · ".join(filter(None, facts)),
        actions=_actions(preview, outcome),
        id=f"upload-file-{outcome.number}",
    )


def _question(preview: Preview, outcome: Outcome) -> Component | None:
    error = outcome.error
    if not isinstance(error, AmbiguityError):
        return kit.notice(str(error), "alarm") if error else None
    alike = [o.number for o in preview.outcomes if isinstance(o.error, AmbiguityError) and _same(o.error, error)]
    choices = [choice for choice in error.choices[:MOST_CHOICES] if choice.label]
    buttons = [kit.preset(choice.label, **_answer(choice, alike)) for choice in choices]
    if error.monitors and not preview.view.get("into"):
        buttons.append(kit.preset("Import each as a monitor of its own", each="on"))
    return kit.notice([html.P(error.question), html.Div(buttons, className="buttons upload-answers")], "warning")


def _same(one: AmbiguityError, other: AmbiguityError) -> bool:
    """One answer serves every file that asks the same question."""
    return [choice.flag for choice in one.choices] == [choice.flag for choice in other.choices]


def _answer(choice: Choice, numbers: list[int]) -> dict[str, Any]:
    return {
        key(choice.option, number): "on" if choice.value is True else choice.value or NO_COLUMN for number in numbers
    }


def _actions(preview: Preview, outcome: Outcome) -> list[Component]:
    given = {name: value for name in ReadOptions.model_fields if (value := preview.view.get(key(name, outcome.number)))}
    if not given:
        return []
    header = outcome.reading and outcome.reading.columns
    alike = [
        o.number for o in preview.outcomes if o is not outcome and o.reading and header and o.reading.columns == header
    ]
    shared: dict[str, Any] = {key(name, number): value for number in alike for name, value in given.items()}
    cleared: dict[str, Any] = dict.fromkeys(key(name, outcome.number) for name in given)
    differs = any(preview.view.get(name) != value for name, value in shared.items())
    return [kit.preset("Use for the files like it", **shared)] * differs + [kit.preset("Undo corrections", **cleared)]


def _select(
    outcome: Outcome, option: str, label: str, options: dict[str, str], found: str | None, **props: Any
) -> Component:
    given = getattr(outcome.file.options, option)
    value = NO_COLUMN if given == "" else given or found or None
    options = options if value is None or value in options else {value: value} | options
    return kit.select(key(option, outcome.number), label, options, value, **{"placeholder": "As found", **props})


def _controls(outcome: Outcome) -> list[Component]:
    unread = outcome.reading is None
    reading = outcome.reading or Reading("", "", {})
    zones = {
        name: name
        for name in ("UTC", *(name for name in zone_names().values() if "/" in name and "Etc/" not in name), *OFFSETS)
    }
    zone = (
        {"searchable": True, "limit": 60}
        if reading.zone or unread
        else {"disabled": True, "placeholder": "UTC, or as stated"}
    )
    controls = [
        _select(
            outcome,
            "zone",
            "Time zone (none stated)" if reading.zone_assumed else "Time zone",
            zones,
            reading.zone,
            **zone,
        )
    ]
    if reading.date_order or outcome.file.options.date_order:
        controls.append(_select(outcome, "date_order", "Dates", DATE_ORDERS, reading.date_order))
    if (reading.unit and len(outcome.monitors) == 1) or unread:
        controls.append(
            _select(outcome, "unit", "Unit of the current", {u: u for u in ("A", "mA", "kA")}, reading.unit)
        )
    if reading.channels:
        controls.append(_cadence(outcome, reading))
    if reading.encoding or unread:
        controls.append(_select(outcome, "encoding", "Encoding", ENCODINGS, reading.encoding))
    if reading.sensors:
        controls.append(_select(outcome, "sensor", "Sensor", {name: name for name in reading.sensors}, None))
    asked = [choice.option for choice in outcome.error.choices] if isinstance(outcome.error, AmbiguityError) else []
    if "time_origin" in asked or outcome.file.options.time_origin:
        origin = outcome.file.options.time_origin or ""
        controls.append(
            kit.text_input(
                key("time_origin", outcome.number), "Times count from", origin, placeholder="2024-05-10 00:00"
            )
        )
    if reading.columns:
        columns = {label: label for label in reading.columns}
        controls.append(_select(outcome, "time_column", "Time column", columns, reading.chosen["time"]))
        for name, label in list(LABELS.items())[len(outcome.monitors) > 1 :]:  # each monitor has its own current
            options = {NO_COLUMN: "None"} | columns
            controls.append(
                _select(outcome, f"{name}_column", f"{label} column", options, reading.chosen.get(name, NO_COLUMN))
            )
    return controls


def _cadence(outcome: Outcome, reading: Reading) -> Component:
    name, channel = next(iter(sorted(reading.channels.items())))
    given = outcome.file.options.cadence
    return kit.text_input(
        key("cadence", outcome.number),
        "Cadence (s)",
        f"{given:g}" if given else "",
        placeholder=f"{duration(channel.cadence_s)}, as read",
        disabled=name != "gic",
    )


def _declination(outcome: Outcome) -> Component:
    return _select(outcome, "declination_unit", "Unit of D", {unit: unit for unit in DECLINATION_UNITS}, None)


def _rare_controls(outcome: Outcome) -> Component:
    options = outcome.file.options
    provenances = {name: name.capitalize() for name in ("measured", "modelled", "simulated")}
    controls = [
        _select(outcome, "decimal", "Decimal mark", {"point": "Point (1.5)", "comma": "Comma (1,5)"}, None),
        _select(outcome, "provenance", "The readings are", provenances, None),
        _declination(outcome),
        kit.switch(key("skip_bad_rows", outcome.number), "Leave out bad rows", options.skip_bad_rows),
    ]
    return html.Div(controls, className="upload-controls")
