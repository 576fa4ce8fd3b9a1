"""The suites and prompts that ship with reflectlab."""
