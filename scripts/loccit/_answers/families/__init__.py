"""Documents that amend, replace or end one another: a worker reports it, and code works out the rest."""
