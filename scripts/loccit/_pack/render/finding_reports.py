"""DIGEST.md and CONFLICTS.md."""

from loccit._pack.model.findings import Conflict, Conflicts, DigestBullet, DigestCheck, Total
from loccit._pack.model.history import History
from loccit._pack.render.note_text import bullets
from loccit._pack.render.page import Block, View, corrections_since, page
from loccit._pack.stages.digest import LISTS, MOST_CONFLICTS
from loccit._pack.stages.totals import shown_value
from loccit._store.markdown import escape, link, shorten

_PASSES = {"explicit": "Pass 1, explicit", "implicit": "Pass 2, implicit", "semantic": "Pass 3, semantic"}
_ONLY_AS_ABOVE = "That holds only for what the list above says was compared."
_UNJUDGED = " (unjudged)"
_MOST_ITEMS_CITED = 4
_MOST_SIDES_CITED = 3
_MOST_UNCOMPARED_NAMED = 3
_CODE_ALONE = (
    "code compared only the amounts of numbered invoices and orders, and totals with their items; "
    "no model has read these notes for more"
)
_LONGEST_QUOTE = 700
AMENDMENTS, REJECTED = "Amendments", "Candidates that a model rejected"


def digest_report(view: View) -> str:
    digest = view.record.digest
    by_code = {
        "key_numbers": [total_line(view, total) for total in digest["totals"]]
        + [escape(reason) for reason in digest["withheld_totals"]],
        "risks": _conflict_lines(view) + [_bullet(view, caveat) for caveat in digest.get("caveats", [])],
    }
    blocks: list[Block] = [escape(digest_caveat(view)), "## TL;DR", escape(digest["tldr"])]
    history = History(view.record)
    if "check" in digest:
        blocks[-1] = escape(digest["tldr"]) + ("" if digest["check"]["tldr_judged"] else _UNJUDGED)
        blocks.insert(0, _how_checked(digest["check"]))
    if "today" in digest:
        blocks.insert(0, f"Written on {digest['today']}.")
    for key, title in LISTS.items():
        lines = by_code.get(key, []) + [
            _bullet(view, bullet)
            for bullet in history.bullets(key)
            if view.claims.keys() >= {*bullet["claims"]}
        ]
        reason = escape(digest["why_few"].get(key, "the notes hold no more."))
        why = f"{'No more' if lines else 'None'} found: {reason}"
        blocks += [f"## {title}", [f"- {line}" for line in lines], why if len(lines) < 2 else ""]
    return page(f"Digest: {escape(view.name)}", *blocks)


def _how_checked(check: DigestCheck) -> str:
    said = "The writer's lines were judged against the sources, except those marked unjudged."
    if check["withheld"]:
        said += f" Left out after an objection: {len(check['withheld'])}, kept in findings.json."
    return said


def digest_caveat(view: View) -> str:
    is_by_a_model = view.record.digest.get("origin") == "model"
    change = corrections_since(view, view.record.digest.get("basis")) if is_by_a_model else ""
    follows = "A bullet marked stale repeats its claims as they are now; the summary may be out of date."
    return change and f"A model wrote this before {change}. {follows}"


def total_line(view: View, total: Total) -> str:
    items = total["items"]
    cited = [f"{escape(i['key'])} in {view.cite(i['source'], i['loc'])}" for i in items[:_MOST_ITEMS_CITED]]
    if len(items) > _MOST_ITEMS_CITED:
        cited.append(f"{len(items) - _MOST_ITEMS_CITED} more in findings.json")
    rules = f"each {total['dedup_key']} counted once; {escape(total['completeness'])}"
    value = shown_value(total["value"], total["unit"])
    return f"{escape(total['label'])}: **{value}** ({rules}) — {'; '.join(cited)}"


def lapsed_conflicts(conflicts: Conflicts) -> list[str]:
    subjects = "; ".join(subject.rstrip(".") for subject in conflicts.get("lapsed", []))
    lead = "Conflicts that a model found before their notes changed, and that may still hold"
    return [f"{lead}: {subjects}. A build with a model looks again."] if subjects else []


def _conflict_lines(view: View) -> list[str]:
    conflicts = view.record.conflicts
    items = conflicts["items"]
    lines = [
        f"{'Conflict' if item['status'] == 'confirmed' else 'Unconfirmed conflict'}: {_said(item)} — "
        + view.cite_together((side["source"], side["loc"]) for side in item["sides"][:_MOST_SIDES_CITED])
        for item in items[:MOST_CONFLICTS]
    ]
    if (rest := len(items) - MOST_CONFLICTS) > 0:
        lines.append(f"More conflicts: {rest}, in {link('CONFLICTS.md', 'CONFLICTS.md')}")
    if amendments := conflicts.get("amendments"):
        lines.append(f"Amended terms: {len(amendments)}, in {link('CONFLICTS.md', 'CONFLICTS.md')}")
    if uncompared := conflicts.get("not_compared", []):
        named = "; ".join(uncompared[:_MOST_UNCOMPARED_NAMED])
        if (rest := len(uncompared) - _MOST_UNCOMPARED_NAMED) > 0:
            named += f"; and {rest} more in CONFLICTS.md"
        lines.append(f"Not compared: {escape(named)}")
    return [*lines, *map(escape, lapsed_conflicts(conflicts))]


def _said(item: Conflict) -> str:
    return f"{escape(item['subject'].rstrip('.'))}. {escape(item['explanation'])}"


def _bullet(view: View, bullet: DigestBullet) -> str:
    date = f"{bullet['date']}: " if "date" in bullet else ""
    claims = [view.claims[claim_id] for claim_id in bullet["claims"]]
    places = [(place["source"], place["loc"]) for place in bullet.get("places", [])]
    cited = view.cite_together([(note.path, claim.place.loc) for note, claim in claims] + places)
    links = [view.link(view.notes[note].path) for note in bullet.get("notes", []) if note in view.notes]
    cited = "; ".join(filter(None, [cited, *(f"open question in {note}" for note in links)]))
    text = date + escape(bullet["text"]) + ("" if bullet.get("judged", True) else _UNJUDGED)
    text += " (stale)" if bullet.get("stale") else ""
    return f"{text} — {cited}" if cited else text


def conflicts_report(view: View) -> str:
    conflicts = view.record.conflicts
    change = corrections_since(view, conflicts["basis"])
    ran = conflicts["ran"] if change or conflicts["basis"] == view.basis else []
    has_run = f"ran before {escape(change)}" if change else "ran"
    status = {kind: has_run if kind in ran else "not run on these notes" for kind in _PASSES}
    if "implicit" not in ran:
        status["implicit"] = _CODE_ALONE
    if conflicts["semantic_skipped"]:
        status["semantic"] = f"skipped, because {conflicts['semantic_skipped']}"
    passes = [f"{title}: {status[kind]}" for kind, title in _PASSES.items()]
    passes += [f"Not compared: {escape(what)}" for what in conflicts["not_compared"]]
    passes += map(escape, lapsed_conflicts(conflicts))
    blocks: list[Block] = [bullets(passes), "## Findings"]
    if any(item["status"] == "unconfirmed" for item in conflicts["items"]):
        blocks.append(
            "Code computed the unconfirmed findings, and no model has judged them. Read both sides."
        )
    blocks += [_finding(view, item) for item in conflicts["items"]] or [["(none)"], _ONLY_AS_ABOVE]
    if amendments := conflicts.get("amendments"):
        blocks += [f"## {AMENDMENTS}", "A later document openly changes an earlier one."]
        blocks += [_finding(view, item) for item in amendments]
    rejected = [
        f"- {_said(item)} Rejected: {escape(item.get('reason') or 'no reason was given')} — "
        + "; ".join(view.cite(side["source"], side["loc"]) for side in item["sides"])
        for item in conflicts["rejected"]
    ]
    if rejected:
        blocks += [f"## {REJECTED}", rejected]
    return page("Conflicts", *blocks)


def _finding(view: View, item: Conflict) -> list[str]:
    label = "(unconfirmed) " if item["status"] == "unconfirmed" else ""
    remark = f" Confirmed: {escape(item['reason'])}" if item.get("reason") else ""
    kind = "amendment" if "replaced" in item else item["kind"]
    lines = [f"- [{kind}] {label}{_said(item)}{remark}"]
    for side in item["sides"]:
        noted = view.claims.get(side["claim"] or "")
        claim = noted[1].line if noted else ""
        quote = f'"{shorten(side["quote"], _LONGEST_QUOTE)}"' if side["quote"] else ""
        shown = quote or claim
        # A model's finding rests on claims, whose quotes may be too short to stand alone.
        if side["quote"] and not item["rule"] and side["quote"] not in claim:
            shown = f"{claim} ({quote})"
        cited = view.cite(side["source"], side["loc"])
        lines.append(f"  - {cited}: {escape(shown)}" if shown else f"  - {cited}")
    return lines
