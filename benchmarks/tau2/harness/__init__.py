"""The tau2-bench tools as a local service, and the measurements that use it."""
