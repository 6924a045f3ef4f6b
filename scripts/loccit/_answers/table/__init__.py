"""The same questions asked of every document: one row for each, and every cell led back to its source.

`plan.Plan` and `workflow.TableWorkflow` make a table, and `model.store.load_table` opens one.
"""
