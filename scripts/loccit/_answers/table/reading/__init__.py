"""From documents to cells: the orders, the checks on their replies, and the audit."""
