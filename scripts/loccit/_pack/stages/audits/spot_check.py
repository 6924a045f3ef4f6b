"""The spot-check: does the cited text support the claim?"""

from itertools import cycle, islice

from loccit._audit.decoys import decoy_count, decoy_label, decoy_line, sentence_decoys
from loccit._audit.jobs import Job, JobStage
from loccit._audit.plants import falsification
from loccit._audit.record import Audit, Item, Spot
from loccit._audit.rounds import Decoy, judge
from loccit._pack.model.notes import Claim, Note, basis_of
from loccit._pack.stages.audits.carry_over import conclude, resume
from loccit._pack.stages.audits.scores import spot_check_size
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.notes.claims import cited_span, shown_around
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._store.files import Json, fingerprint
from loccit._store.markdown import one_line
from loccit._work.workflow import Accepted, Section

_CLAIMS_TRIED_PER_PLANT = 20


class SpotCheckStage(JobStage):
    name = "spot-check"
    prompt = "deep-context/stages/spot-check.md"
    schema = "replies/pack-spot-check"
    most_jobs = 100

    def material(self, payload: Json) -> list[Section]:
        sections, previous = [], ""
        for title, text in super().material(payload):
            item, _, rest = title.partition(": ")
            is_text = rest.startswith("cited text")
            sections.append(
                Section(f"{item}: cited text of the same file" if rest == previous else title, text)
            )
            previous = rest if is_text else previous
        return sections

    def show(self, job: Json) -> list[Section]:
        volume = self.shelf.get(job["file"])
        return [
            Section(f"cited text of {volume.path} ({job['about']})", volume.excerpt(Span(*job["cited"]))),
            Section("claim", job.get("claim") or decoy_line(volume, job["decoy"])),
        ]

    def check(self, job: Json, answer: Json) -> Accepted:
        return Accepted({"passed": answer["supported"], "issue": one_line(answer.get("issue", ""))})


def population_of(notes: list[Note]) -> list[str]:
    return [key for note in notes for key in (*(claim.id for claim in note.key_claims), *note.removed)]


def sample_of(audit: Audit, notes: list[Note]) -> list[str]:
    population = population_of(notes)
    return sorted(population, key=audit.rank)[: spot_check_size(len(population))]


def spot_check(build: BuildContext, notes: list[Note]) -> Audit:
    """Judge the sample and every doubtful claim, then take out what failed."""
    audit, earlier = resume(build, "spot_check", basis_of(notes))
    claims = {claim.id: (note, claim) for note in notes for claim in note.key_claims}
    sample = sample_of(audit, notes)
    doubtful = [key for key, (_, claim) in claims.items() if claim.missing_values or claim.origin == "user"]
    due = [key for key in dict.fromkeys([*sample, *doubtful]) if key not in earlier and key in claims]
    spare = [claims[key] for key in claims.keys() - {*sample, *doubtful}]
    jobs = [_job(build.volumes[note.path], note, claim) for note, claim in map(claims.__getitem__, due)]
    judged = judge(
        build.ask, audit, SpotCheckStage, jobs, lambda salt: _decoys(build, notes, spare, len(jobs), salt)
    )
    items = {key: earlier[key] for key in population_of(notes) if key in earlier}
    for key, verdict in zip(due, judged.verdicts, strict=True):
        note, claim = claims[key]
        objection = "" if verdict["passed"] else f'"{claim.line}": {verdict["issue"]}'
        spot = Spot(note.id, claim.place, "fault", objection, key)
        items[key] = Item(key, verdict["passed"], [judged.round], verdict["issue"], [spot])
    audit.items = [items.pop(key) for key in sample if key in items]
    audit.aside = [items[key] for key in sorted(items)]
    audit.population, audit.required = {"all": len(population_of(notes))}, {"all": len(sample)}
    for item in audit.trusted_items():
        if not item.passed and item.key in claims and claims[item.key][1].origin != "user":
            note = claims[item.key][0]
            note.drop([item.key])
            note.removed.append(item.key)
    return conclude(build, "spot_check", audit)


def _job(volume: Volume, note: Note, claim: Claim, line: str | None = None) -> Job:
    cited = cited_span(volume, claim)
    payload = {
        "file": volume.ref,
        "about": note.about,
        "cited": cited,
        "claim": line or claim.line,
    }
    return Job(payload, cited.end - cited.start, [volume.path, cited])


def _decoys(
    build: BuildContext, notes: list[Note], spare: list[tuple[Note, Claim]], items: int, salt: str
) -> list[Decoy]:
    """Where claims are left over, up to half of the plants are such claims with a figure changed."""
    count, altered = decoy_count(items), list[Decoy]()
    for note, claim in sorted(spare, key=lambda pair: fingerprint([salt, pair[1].id]))[
        : _CLAIMS_TRIED_PER_PLANT * count
    ]:
        volume = build.volumes[note.path]
        edit = falsification(claim.text, volume.document.text, salt, verbs=None)
        if edit and len(altered) < count // 2:
            job = _job(volume, note, claim, f"{claim.name}: {edit.applied_to(claim.text)}{claim.caveat}")
            altered.append(Decoy(job, {"kind": edit.kind, "source": note.path, "loc": claim.place.loc}))
    hosts = sorted((note for note in notes if note.key_claims), key=lambda note: fingerprint([salt, note.id]))
    decoys, used = [], {note.id: list[Span]() for note in hosts}
    for turn, note in enumerate(islice(cycle(hosts), count)):
        volume = build.volumes[note.path]
        whole = Span(0, len(volume.document.text))
        plant, control = sentence_decoys(volume, whole, 1, [salt, turn], used[note.id])
        used[note.id] += [plant["span"], control["span"]]
        for decoy in (control, plant) if turn >= len(altered) else (control,):
            cited = shown_around(volume, decoy["span"])
            payload = {"file": volume.ref, "about": note.about, "cited": cited, "decoy": decoy}
            decoys.append(
                Decoy(Job(payload, cited.end - cited.start, [volume.path, cited]), decoy_label(volume, decoy))
            )
    return altered + decoys
