"""Naming the models of all the inputs, and choosing the ones to compare."""

from collections import Counter
from dataclasses import replace

import numpy as np

from cvcompare.errors import InputError
from cvcompare.read.layout.columns import names_of, with_role
from cvcompare.read.layout.long import check_model_count
from cvcompare.read.layout.measure import one_of_several
from cvcompare.read.layout.tracks import Track
from cvcompare.read.options import Options
from cvcompare.read.pair import mismatch
from cvcompare.read.panel import Findings
from cvcompare.read.vocabulary import Role
from cvcompare.text import flag, listing


def named(by_input: list[list[Track]], options: Options) -> list[Track]:
    check_model_count("The input", sum(map(len, by_input)))
    wide = [tracks for tracks in by_input if len(tracks) > 1 and not tracks[0].from_model_column]
    if len(wide) > 1 and not options.column and {t.model for t in wide[0]} & {t.model for t in wide[1]}:
        # The same columns in each file are more likely measures than models.
        raise one_of_several(wide[0][0].sheet.label, [track.value.name for track in wide[0]], "--column")
    inside = Counter(track.model for tracks in by_input for track in tracks)
    tracks = [
        replace(track, name=_name(track, number, len(own) == 1, inside[track.model] == 1))
        for number, own in enumerate(by_input, 1)
        for track in own
    ]
    twice, seen = Counter(track.name for track in tracks), Counter[str]()
    for place, track in enumerate(tracks):
        if twice[track.name] > 1:
            seen[track.name] += 1
            tracks[place] = replace(track, name=f"{track.name} ({seen[track.name]})")
    return tracks


def _name(track: Track, number: int, only_one: bool, is_unique: bool) -> str:
    source = track.source
    outside = source.name or f"model {number}"
    if not only_one:
        return track.model if is_unique else f"{outside} {track.model}"
    speaks_for_itself = track.from_model_column or source.name is None
    return (
        track.model
        if track.model and is_unique and speaks_for_itself and not source.named_by_user
        else outside
    )


def chosen(tracks: list[Track], options: Options) -> list[Track]:
    """The baseline, then the candidates."""
    if len(tracks) < 2:
        raise _only_one(tracks[0])
    if options.require and options.baseline is None and len(tracks) > 2:
        raise InputError(
            f"--require needs a baseline among these {len(tracks):,} models: "
            f"{listing(t.name for t in tracks)}.",
            f"Name it, as in {flag('-a', tracks[0].name)}.",
        )
    candidates = list(dict.fromkeys(_picked(tracks, name, "-b") for name in options.candidate))
    if options.baseline is None:
        baseline = next((track for track in tracks if track not in candidates), tracks[0])
    else:
        baseline = _picked(tracks, options.baseline, "-a")
    if baseline in candidates:
        raise InputError(
            f"{baseline.name} cannot be both the baseline and a candidate.",
            f"Give -a and -b different models, from {listing(track.name for track in tracks)}.",
        )
    return [baseline, *(candidates or (track for track in tracks if track is not baseline))]


def _picked(tracks: list[Track], name: str, by: str) -> Track:
    found = (
        [track for track in tracks if track.name == name]
        or [track for track in tracks if name in (track.model, track.value.name, track.source.label)]
        or [track for track in tracks if track.name.casefold() == name.casefold()]
        or [track for track in tracks if name.casefold() in track.name.casefold()]
    )
    if len(found) == 1:
        return found[0]
    problem = "fits several models" if found else "fits no model. There are"
    raise InputError(
        f"{flag(by, name)} {problem}: {listing((track.name for track in found or tracks), 12)}.",
        "Give a whole name, or a part that only one name has.",
    )


def _only_one(track: Track) -> InputError:
    sheet = track.sheet
    labels = [
        c for c in sheet.columns if c not in track.value.read and 1 < len(set(c.cells)) <= len(c.cells) / 2
    ]
    labels = [c for c in labels if c.role not in (Role.FOLD, Role.REPEAT, Role.ID, Role.TARGET, Role.METRIC)]
    labels.sort(key=lambda column: (column.is_fractional, len(set(column.cells))))
    fix = "Give a second file"
    if labels:
        fix += (
            ", or name the column that tells the models apart, "
            f"as in {flag('--model-column', labels[0].name)}"
        )
    if len(others := with_role(sheet.columns, Role.OTHER)) > 1:
        fix += f", or choose two of the columns {names_of(others)} with -a and -b"
    return InputError(
        f"{sheet.label} holds only one model ({track.value.name}), and it takes two to compare.", fix + "."
    )


def without_failed_fits(tracks: list[Track], options: Options, findings: Findings) -> list[Track]:
    """In a ranking, a model with no value at all is dropped, and not every split for its sake."""
    if not options.drop_incomplete or options.picks or len(tracks) < 3:
        return tracks
    numeric = [track for track in tracks if not track.value.is_label]
    failed = [t for t in numeric if np.isnan(t.sheet.numbers(t.value.columns[0])).all()]
    if not failed or len(tracks) - len(failed) < 2:
        return tracks
    for track in failed:
        mismatch.check_numbers(track.sheet, track.value.columns[0], [], np.arange(len(track.sheet)), options)
    findings.dropped.append(f"all of {listing((track.name for track in failed), 3)}")
    return [track for track in tracks if track not in failed]
