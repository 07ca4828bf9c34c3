"""Words: how they are compared, and what a query says about when, where and who."""
