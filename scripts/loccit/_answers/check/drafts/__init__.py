"""`loccit check`: a draft from its file to its report."""
