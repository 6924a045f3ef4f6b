"""The finished example works as its page says, with no model."""

import json
import shlex
import shutil

from loccit._store.schema import schema_errors
from support.commands import loccit
from support.host_commands import quoted_commands
from support.paths import EXAMPLES
from support.tables import cell_of


def test_the_finished_table_is_whole_and_its_quotes_are_real(tmp_path):
    example = shutil.copytree(EXAMPLES / "table", tmp_path / "examples/table")
    folder = example / "contracts"
    stored = json.loads((folder / ".context/tables/main/table.json").read_bytes())
    assert schema_errors("stored/table", stored) == []
    for command in quoted_commands((example / "README.md").read_text(encoding="utf-8")):
        loccit(*shlex.split(command), cwd=tmp_path)
    table = loccit("table", folder, "--json").json
    assert (table["counts"]["cells"], table["counts"]["unjudged"]) == (60, 0)
    assert cell_of(table, "station-kiosk-concession.md", "first_term_ends")["state"] == "unclear"
    for row in table["rows"]:
        text = " ".join((folder / row["path"]).read_text(encoding="utf-8").split())
        assert all(e["quote"] in text for cell in row["cells"].values() for e in cell["evidence"])
