"""The processes that carry out tasks, and the pool that hands tasks to them."""
