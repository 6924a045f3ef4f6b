"""Rich Text Format, after Microsoft's specification 1.9.1."""
