import re
import shlex
import shutil

from support.commands import loccit
from support.paths import EXAMPLES


def test_the_example_runs_as_written(tmp_path):
    folder = shutil.copytree(EXAMPLES / "kb", tmp_path / "kb")
    script = re.search(r"(?s)```sh\n(.*?)```", (folder / "README.md").read_text(encoding="utf-8"))[1]
    for program, *arguments in map(shlex.split, script.splitlines()):
        if program == "cp":
            shutil.copyfile(*(folder / name for name in arguments))
        else:
            loccit(*arguments, cwd=folder)
    assert "Disputed in" in (folder / ".context/site/kb/topics/shed-lease/index.html").read_text(
        encoding="utf-8"
    )
    lease = folder / "sources/lease.md"
    lease.write_bytes(lease.read_bytes().replace(b"90 days", b"30 days"))
    assert re.findall(r"EV-\d+", loccit("kb", "doctor", cwd=folder).out) == ["EV-004"]
