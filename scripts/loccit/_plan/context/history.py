"""What git can say about a source whose timestamp a clone or a checkout has overwritten."""

from loccit._plan.inputs.artifacts import Artifact
from loccit._plan.inputs.project import PlanningFile
from loccit._sources.folder.git import GitError, run_git

_SECOND = 1_000_000_000


def is_as_committed_with(artifact: Artifact, source: PlanningFile) -> bool:
    """Whether git wrote `source` after `artifact`'s last commit, with the very text that it had there."""
    root = artifact.project.root
    try:
        last = run_git(root, "log", "-1", "--format=%H %ct", "--", artifact.path)
        if not last.ok or not last.data:
            return False
        commit, committed_at = last.stdout.split()
        # A time from before the commit is that of a real edit, which no checkout has hidden.
        if source.mtime_ns // _SECOND <= int(committed_at):
            return False
        is_in_commit = run_git(root, "cat-file", "-e", f"{commit}:./{source.path}").ok
        return is_in_commit and run_git(root, "diff", "--quiet", commit, "--", source.path).ok
    except GitError:
        return False  # Without git, the timestamp is all that there is.
