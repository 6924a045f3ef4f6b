"""The worker that is a subagent of a Claude Code conversation."""
