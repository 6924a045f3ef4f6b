"""A folder whose files have been read, and the facts that code finds in them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from loccit._pack.cues.facts import Facts, facts_in
from loccit._pack.model.redactor import PackRedactor
from loccit._pack.model.settings import Settings
from loccit._sources.folder.survey import SurveyedFile
from loccit._sources.folder.volume import Volume


@dataclass
class ReadFolder:
    settings: Settings
    sources: list[SurveyedFile]
    volumes: Mapping[str, Volume]
    redactor: PackRedactor

    @cached_property
    def facts(self) -> dict[str, Facts]:
        return facts_in(self.volumes)
