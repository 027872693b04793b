"""A simulator of LSF for the lab. It is not LSF: docs/lsf.md says what it does and does not show."""
