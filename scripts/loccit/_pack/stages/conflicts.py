"""Contradictions. Code computes candidates from the sources; a model judges them, and adds what it sees."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from loccit._audit.jobs import Job, JobStage, numbered, picked
from loccit._evidence.contents import contents_of
from loccit._evidence.values.unstated import missing_values
from loccit._pack.cues.candidates import as_item, find_candidates
from loccit._pack.cues.sides import claim_at, side_of_claim, storable
from loccit._pack.folder.lookup import ClaimFinder
from loccit._pack.model.findings import Conflict, Conflicts, ConflictSide
from loccit._pack.model.notes import Claim, Note, basis_of
from loccit._pack.model.record import Record
from loccit._pack.stages.across_parts import with_counterparts
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.earlier_conflicts import RULES, answered_in_two_orders, under_todays_rules
from loccit._sources.document import Span
from loccit._store.files import Json, fingerprint
from loccit._store.markdown import one_line, shorten
from loccit._work.workflow import Accepted, ReplyRefusedError, Section

_LINE_CHARACTERS = 160_000
_SIMILAR_PER_CHANGED_CLAIM = 4
_CANDIDATES_PER_ORDER = 40
_MOST_CANDIDATES = 400
_LONGEST_HEADING = 50
_LONGEST_PURPOSE = 200
_VALUE_PASSES = ("explicit", "implicit")
_ALWAYS_SEMANTIC = ("legal", "finance", "medical")
_NO_PROSE = "the folder holds no prose and no table"
_DIGIT = re.compile(r"\d")

_Pairs = list[tuple[Note, Claim]]


class _Compared(NamedTuple):
    """Which passes have run, and on which notes: all together, and one by one."""

    basis: str
    notes: list[str]
    ran: list[str]
    # Which of their claims were never side by side.
    apart: list[str]


class ConflictStage(JobStage):
    """All three passes in one order, so that each claim is sent once."""

    name = "conflicts"
    prompt = "deep-context/stages/conflicts.md"
    schema = "replies/pack-conflicts"
    most_jobs = 1

    def show(self, job: Json) -> list[Section]:
        files = "\n".join(f"F{number}: {about}" for number, about in enumerate(job["files"], 1))
        sections = [Section("files", files), Section("claims", numbered([line for _, line in job["lines"]]))]
        candidates = [self._shown(candidate) for candidate in job["candidates"]]
        if candidates:
            sections.append(Section("candidates", numbered(candidates)))
        return sections

    def _shown(self, candidate: Json) -> str:
        lines = [candidate["says"]]
        for number, ref, start, end in candidate["sides"]:
            volume = self.shelf.get(ref)
            heading = contents_of(volume).heading_above(volume.document.units_in(Span(start, end))[0])
            under = f" (under {shorten(heading.strip('#* '), _LONGEST_HEADING)})" if heading else ""
            words = " / ".join(filter(None, map(one_line, volume.document.live_text[start:end].split("\n"))))
            lines.append(f"   F{number}{under}: {words}")
        return "\n".join(lines)

    def check(self, job: Json, answer: Json) -> Accepted:
        ids, conflicts = [claim_id for claim_id, _ in job["lines"]], []
        for conflict in answer["conflicts"]:
            sides = picked(conflict["claims"], ids, "claim")
            texts = {key: one_line(conflict[key]) or "Unnamed" for key in ("subject", "explanation")}
            cited = [line for claim_id, line in job["lines"] if claim_id in sides]
            texts["explanation"] += _unchecked(texts["explanation"], "\n".join([*cited, *job["files"]]))
            conflicts.append({"kind": conflict.get("kind", "semantic"), **texts, "claims": sides})
            if replaced := picked(conflict.get("replaced", []), ids, "claim"):
                if not set(replaced) < set(sides):
                    raise ReplyRefusedError("`replaced` must be some of the `claims`, and not all of them.")
                conflicts[-1] |= {"replaced": replaced, "temporary": conflict.get("temporary", False)}
        asked, verdicts = [candidate["id"] for candidate in job["candidates"]], {}
        for verdict in answer.get("verdicts", []):
            [candidate_id] = picked([verdict["candidate"]], asked, "candidate")
            status = "confirmed" if verdict["conflict"] else "rejected"
            verdicts[candidate_id] = {"status": status, "reason": one_line(verdict.get("reason", ""))}
        if unjudged := [str(number) for number, name in enumerate(asked, 1) if name not in verdicts]:
            raise ReplyRefusedError(f"`verdicts` needs an entry for candidate {', '.join(unjudged)}.")
        return Accepted({"conflicts": conflicts, "verdicts": verdicts})


def _unchecked(explanation: str, support: str) -> str:
    """A model's own arithmetic must not pass for a source's figure."""
    figures = [value for value in missing_values(explanation, support) if _DIGIT.search(value)]
    return f" (The model's own figure, unchecked: {'; '.join(figures)}.)" if figures else ""


class SemanticStage(ConflictStage):
    """No such order is placed. An interrupted run of an earlier release may hold an open one."""

    name = "semantic"


CONFLICT_STAGES = (ConflictStage, SemanticStage)


def find_conflicts(build: BuildContext, notes: list[Note], parts: Sequence[Record] = ()) -> Conflicts:
    """A verdict stands for as long as its quotes do, and a model's own finding for as long as its claims do.

    The parent of `parts` takes over their findings, and asks only about what lies across them.
    """
    earlier = build.previous.conflicts
    inherited = [item for part in parts for item in _everything(part.conflicts)]
    computed = _computed(build, inherited)
    earlier = under_todays_rules(earlier, computed)
    known = [*earlier.get("dormant", []), *_everything(earlier), *inherited]
    not_compared = [f"{path}: {file.skipped}" for path, file in build.facts.items() if file.skipped]
    if others := sum(note.path not in build.facts for note in notes):
        not_compared.append(
            f"the values in files of code, configuration or data ({others}), except by a model"
        )
    if len(computed) > _MOST_CANDIDATES:
        not_compared.append(f"{len(computed) - _MOST_CANDIDATES} further candidates are not listed")
    del computed[_MOST_CANDIDATES:]
    verdicts = {item["id"]: item for item in known if item.get("rule") and item["status"] != "unconfirmed"}
    reported = [item for item in known if not item.get("rule")]
    state = _Compared(
        earlier.get("basis", ""), earlier.get("notes", []), earlier.get("ran", []), earlier.get("apart", [])
    )
    skipped = None if build.facts or build.settings.domain in _ALWAYS_SEMANTIC else _NO_PROSE
    if not build.desk and state.ran and state.basis == basis_of(notes):
        skipped = earlier["semantic_skipped"]
    if build.desk and earlier.get("lapsed"):
        state = state._replace(ran=[])
    if build.desk:
        unjudged = list({item["id"]: item for item in computed if item["id"] not in verdicts}.values())
        part_of = {note.path: number for number, part in enumerate(parts) for note in part.notes}
        results, state = _ask(build, notes, unjudged, state, part_of, semantic=not skipped)
        verdicts |= {name: verdict for result in results for name, verdict in result["verdicts"].items()}
        sources = {claim.id: note.path for note in notes for claim in note.claims}
        reported += [
            conflict
            for result in results
            for conflict in result["conflicts"]
            if sources.keys() >= set(conflict["claims"])
            and (not parts or len({part_of[sources[claim_id]] for claim_id in conflict["claims"]}) > 1)
        ]
    for item in computed:
        if verdict := verdicts.get(item["id"]):
            item["status"] = verdict["status"]
            if verdict.get("reason"):
                item["reason"] = verdict["reason"]
    standing = [item for item in computed if item["status"] != "rejected"]
    items = [*standing, *_cited(reported, notes, standing)]
    _finish(build, notes, computed, items)
    amendments = [item for item in items if "replaced" in item]
    items = [item for item in items if "replaced" not in item]
    found: Conflicts = {
        "basis": state.basis,
        "notes": state.notes,
        "ran": state.ran,
        "semantic_skipped": skipped,
        "items": sorted(items, key=lambda item: item["status"] != "confirmed"),
        "rejected": [item for item in computed if item["status"] == "rejected"],
        "amendments": amendments,
        "rules": RULES,
        "apart": state.apart,
        "not_compared": [*not_compared, *state.apart] if state.basis == basis_of(notes) else not_compared,
        "lapsed": [] if build.desk else _lapsed(earlier, notes),
    }
    return _with_dormant(found, earlier, reported, notes)


def _with_dormant(
    found: Conflicts, earlier: Conflicts, reported: list[Conflict], notes: list[Note]
) -> Conflicts:
    """Where a correction has cost a finding its claim, all are kept in order, since it may be undone."""
    claims = {claim.id for note in notes for claim in note.claims}
    woken = {item["subject"] for item in earlier.get("dormant", []) if claims >= set(item["claims"])}
    found["lapsed"] = [subject for subject in found["lapsed"] if subject not in woken]
    has_lost_one = not all(claims >= set(item["claims"]) for item in reported)
    if has_lost_one and any(note.corrected_from for note in notes):
        found["dormant"] = list({tuple(item["claims"]): item for item in reported}.values())
    return found


def _lapsed(earlier: Conflicts, notes: list[Note]) -> list[str]:
    """A model's findings whose claims were rewritten. Unnamed, they would look resolved."""
    claims, paths = {claim.id for note in notes for claim in note.claims}, {note.path for note in notes}
    subjects = [
        item["subject"]
        for item in (*earlier.get("items", []), *earlier.get("amendments", []))
        if not item.get("rule")
        and not claims >= set(item["claims"])
        and all(side["source"] in paths for side in item.get("sides", []))
    ]
    return list(dict.fromkeys([*earlier.get("lapsed", []), *subjects]))


def _everything(conflicts: Conflicts) -> list[Conflict]:
    return [*conflicts.get("items", []), *conflicts.get("rejected", []), *conflicts.get("amendments", [])]


def _computed(build: BuildContext, inherited: list[Conflict]) -> list[Conflict]:
    items = [as_item(candidate) for candidate in find_candidates(build.facts)]
    for item in items:
        item["subject"] = storable(build, item["subject"], item["sides"][0])
        item["explanation"] = storable(build, item["explanation"], item["sides"][0])
    # Seen with the whole folder, a part's conflict may have gained a side, or may look like a series.
    places = {(item["rule"], side["source"], side["start"]) for item in items for side in item["sides"]}
    return items + [
        item.copy()
        for item in inherited
        if item["rule"] and not any((item["rule"], s["source"], s["start"]) in places for s in item["sides"])
    ]


def _cited(reported: list[Conflict], notes: list[Note], computed: list[Conflict]) -> Iterator[Conflict]:
    """A model's findings with their sides as they are now, each once, and without those that code has."""
    claims = {claim.id: (note, claim) for note in notes for claim in note.claims}
    seen = set()
    for item in reported:
        name = "x" + fingerprint(sorted(item["claims"]), 10)
        if name not in seen and claims.keys() >= set(item["claims"]):
            seen.add(name)
            sides = [side_of_claim(*claims[claim_id]) for claim_id in item["claims"]]
            is_known = item["kind"] != "semantic" and any(_covers(c["sides"], sides) for c in computed)
            if "replaced" in item or not is_known:
                finding: Conflict = {
                    "id": item.get("id", name),
                    "kind": item["kind"],
                    "subject": item["subject"],
                    "explanation": item["explanation"],
                    "claims": item["claims"],
                    "status": "confirmed",
                    "rule": None,
                    "sides": sides,
                }
                if "replaced" in item:
                    finding["replaced"], finding["temporary"] = item["replaced"], item["temporary"]
                yield finding


def _covers(sides: list[ConflictSide], others: list[ConflictSide]) -> bool:
    return all(
        any(s["source"] == o["source"] and s["start"] < o["end"] and o["start"] < s["end"] for s in sides)
        for o in others
    )


def _finish(build: BuildContext, notes: list[Note], computed: list[Conflict], items: list[Conflict]) -> None:
    by_path = {note.path: note for note in notes}
    for item in computed:
        for side in item["sides"]:
            claim = claim_at(by_path.get(side["source"]), side["start"], side["end"])
            side["claim"] = claim.id if claim else None
        item["claims"] = list(dict.fromkeys(side["claim"] for side in item["sides"] if side["claim"]))
    if not build.redactor.redacts:
        return
    for item in (*computed, *items):
        item["subject"] = storable(build, item["subject"])
        item["explanation"] = storable(build, item["explanation"])
        if "reason" in item:
            item["reason"] = storable(build, item["reason"])
        item["sides"] = [{**side, "quote": None} for side in item["sides"]]


def _ask(
    build: BuildContext,
    notes: list[Note],
    candidates: list[Conflict],
    state: _Compared,
    part_of: dict[str, int],
    *,
    semantic: bool,
) -> tuple[list[Json], _Compared]:
    """The accepted answers, and which passes have then run on which notes."""
    passes = [*_VALUE_PASSES, "semantic"] if semantic else list(_VALUE_PASSES)
    is_complete = state.ran == passes
    is_current = is_complete and state.basis == basis_of(notes)
    bases = set(state.notes) if is_complete else set()
    compared = {claim.id for note in notes if note.basis in bases for claim in note.claims}
    compared.update(claim_id for basis in bases for claim_id in build.claims_before.get(basis, ()))
    claims = [] if is_current else _claims_to_compare(notes, compared)
    apart = list(state.apart) if is_current else []
    if claims and len(claims) < sum(len(note.key_claims) for note in notes):
        apart.append("changed claims with any but the claims most like them")
    claims = [
        (note, claim)
        for note, claim in claims
        if note.path in build.facts or claim.decisive or _DIGIT.search(claim.text)
    ]
    if part_of and claims:
        claims = with_counterparts(claims, part_of)
        apart.append("claims of different parts that share no reference, name or number")
    # A claim may quote across struck-out words. It is dead only if nothing else is left of its quote.
    claims = [(note, c) for note, c in claims if build.volumes[note.path].live_words(c.place.span).strip()]
    ids = {item["id"] for item in candidates}
    earlier = answered_in_two_orders(build.desk, notes, {c.id for _, c in claims}, ids) if build.desk else []
    if earlier:
        claims = []
        candidates = [item for item in candidates if not any(item["id"] in r["verdicts"] for r in earlier)]
    room = build.desk and build.desk.room(ConflictStage)
    # The list of files and the candidates need room too.
    shares = _shares(claims, min(room // 2, _LINE_CHARACTERS) if room else _LINE_CHARACTERS)
    if len(shares) > 1:
        apart.append(f"claims with unlike names, since all the claims filled {len(shares)} orders")
    answers = build.ask(ConflictStage, list(_jobs(notes, shares, candidates)))
    state = _Compared(
        basis_of(notes), sorted(note.basis for note in notes), passes if all(answers) else [], apart
    )
    return [*earlier, *(done.result for done in answers if done)], state


def _claims_to_compare(notes: list[Note], compared: set[str]) -> _Pairs:
    """Every claim; or, after a small change, the new ones and those most like them."""
    every = [(note, claim) for note in notes for claim in note.key_claims]
    new = [(note, claim) for note, claim in every if claim.id not in compared]
    if len(new) * (_SIMILAR_PER_CHANGED_CLAIM + 1) >= len(every):
        return every
    finder = ClaimFinder(replace(n, claims=[c for c in n.claims if c.id in compared]) for n in notes)
    similar = [pair for _, claim in new for pair in finder.find(claim.line, _SIMILAR_PER_CHANGED_CLAIM)]
    return list({claim.id: (note, claim) for note, claim in (*new, *similar)}.values())


def _shares(pairs: _Pairs, most_characters: int) -> list[_Pairs]:
    """Where one order cannot hold all the claims, those with like names go together."""
    shares: list[_Pairs] = [[]]
    size = 0
    for note, claim in sorted(pairs, key=lambda pair: pair[1].name.casefold()):
        if size > most_characters:
            shares.append([])
            size = 0
        shares[-1].append((note, claim))
        size += len(claim.line)
    return shares


def _jobs(notes: list[Note], shares: list[_Pairs], candidates: list[Conflict]) -> Iterator[Job]:
    by_path = {note.path: note for note in notes}
    for number in range(max(len(shares), len(candidates) // _CANDIDATES_PER_ORDER + 1)):
        share = shares[number] if number < len(shares) else []
        judged = candidates[number * _CANDIDATES_PER_ORDER :][:_CANDIDATES_PER_ORDER]
        if share or judged:
            yield _job(by_path, share, judged)


def _job(notes: dict[str, Note], pairs: _Pairs, candidates: list[Conflict]) -> Job:
    pairs = sorted(pairs, key=lambda pair: (pair[0].path, pair[1].place.start))
    paths = {note.path for note, _ in pairs} | {s["source"] for item in candidates for s in item["sides"]}
    numbers = {path: number for number, path in enumerate(sorted(paths), 1)}
    lines = [[claim.id, f"F{numbers[note.path]} {claim.line}"] for note, claim in pairs]
    shown = [
        {
            "id": item["id"],
            "says": f"{item['subject']}: {item['explanation']}",
            "sides": [
                [
                    numbers[side["source"]],
                    [side["source"], notes[side["source"]].sha256],
                    side["start"],
                    side["end"],
                ]
                for side in item["sides"]
            ],
        }
        for item in candidates
    ]
    files = [f"{path}: {shorten(notes[path].about, _LONGEST_PURPOSE)}" for path in numbers]
    return Job({"files": files, "lines": lines, "candidates": shown}, sum(len(line) for _, line in lines))
